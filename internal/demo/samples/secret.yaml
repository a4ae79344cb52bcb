apiVersion: v1
kind: Secret
metadata:
  name: portal
  annotations:
    # The only places that these values may go to.
    rote.dev/origins: http://127.0.0.1:8080
stringData:
  username: accounts@acme.example
  password: heron-Quillfeather-4821

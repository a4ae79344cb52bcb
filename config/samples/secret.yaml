# The one account of the portal that `rote demo --serve` serves.
apiVersion: v1
kind: Secret
metadata:
  name: portal
  annotations:
    # The only place that these values may go.
    rote.dev/origins: http://127.0.0.1:8080
stringData:
  username: accounts@acme.example
  password: heron-Quillfeather-4821

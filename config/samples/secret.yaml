apiVersion: v1
kind: Secret
metadata:
  name: portal
  annotations:
    # The only place that these values may go.
    rote.dev/origins: https://portal.example
stringData:
  username: your-user-name
  password: your-password

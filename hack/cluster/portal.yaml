# The vendor portal that ships in bin/rote, at http://portal:8080 in its namespace.
apiVersion: v1
kind: Pod
metadata:
  name: portal
  labels: {app: portal}
spec:
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 1
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  containers:
  - name: portal
    image: localhost/rote-portal:dev
    readinessProbe:
      httpGet: {path: /login, port: 8080}
      periodSeconds: 1
    securityContext:
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: portal
spec:
  selector: {app: portal}
  ports: [{port: 8080}]

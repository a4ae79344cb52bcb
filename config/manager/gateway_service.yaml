apiVersion: v1
kind: Service
metadata:
  name: gateway
  namespace: system
spec:
  selector:
    app.kubernetes.io/name: rote
    app.kubernetes.io/component: manager
  ports:
  - {name: gateway, port: 8443, targetPort: gateway, appProtocol: https}

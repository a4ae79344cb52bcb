apiVersion: v1
kind: Namespace
metadata:
  name: rote-system
  labels:
    pod-security.kubernetes.io/enforce: restricted

# People reach the gateway through the API server. This lets them ask, and only with GET, which no
# runner's call uses. What they get depends on a ticket, and so on their role in the Run's namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gateway-proxy
  namespace: system
rules:
# Kustomize does not rename this, so an overlay with another namePrefix must.
- {apiGroups: [""], resources: [services/proxy], resourceNames: ["https:rote-gateway:gateway"], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gateway-proxy
  namespace: system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gateway-proxy}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}

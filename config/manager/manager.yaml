apiVersion: apps/v1
kind: Deployment
metadata:
  name: manager
  namespace: system
spec:
  replicas: 1
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: rote
      app.kubernetes.io/component: manager
  template:
    metadata:
      labels: *labels
    spec:
      serviceAccountName: manager
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: manager
        image: localhost/rote-manager:dev
        args:
        - --leader-elect
        - --runner-image=$(RUNNER_IMAGE)
        - --bucket=$(BUCKET)
        - --s3-endpoint=$(S3_ENDPOINT)
        - --s3-region=$(S3_REGION)
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        envFrom:
        - configMapRef: {name: settings}
        # AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; absent with workload identity.
        - secretRef: {name: rote-s3, optional: true}
        ports:
        - {name: gateway, containerPort: 8443}
        - {name: metrics, containerPort: 8080}
        - {name: health, containerPort: 8081}
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          timeoutSeconds: 5
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          periodSeconds: 20
          timeoutSeconds: 5
        resources:
          requests: {cpu: 50m, memory: 64Mi}
          limits: {memory: 256Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError

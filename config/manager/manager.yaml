# Written by make generate, from charts/rote. Do not edit.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rote-manager
  namespace: "rote-system"
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: manager
    app.kubernetes.io/version: "dev"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: rote
      app.kubernetes.io/instance: "rote"
      app.kubernetes.io/component: manager
---
apiVersion: v1
kind: Service
metadata:
  name: rote-gateway
  namespace: "rote-system"
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: manager
    app.kubernetes.io/version: "dev"
spec:
  selector:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: manager
  ports:
  - {name: gateway, port: 8443, targetPort: gateway, appProtocol: https}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rote-manager
  namespace: "rote-system"
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: manager
    app.kubernetes.io/version: "dev"
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: rote
      app.kubernetes.io/instance: "rote"
      app.kubernetes.io/component: manager
  template:
    metadata:
      labels:
        app.kubernetes.io/component: manager
        app.kubernetes.io/instance: rote
        app.kubernetes.io/name: rote
        app.kubernetes.io/version: dev
      annotations:
        checksum/identity: 44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a
    spec:
      serviceAccountName: rote-manager
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
      - topologyKey: "kubernetes.io/hostname"
        whenUnsatisfiable: ScheduleAnyway
        maxSkew: 1
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: rote
            app.kubernetes.io/instance: "rote"
            app.kubernetes.io/component: manager
        matchLabelKeys: [pod-template-hash]
      - topologyKey: "topology.kubernetes.io/zone"
        whenUnsatisfiable: ScheduleAnyway
        maxSkew: 1
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: rote
            app.kubernetes.io/instance: "rote"
            app.kubernetes.io/component: manager
        matchLabelKeys: [pod-template-hash]
      containers:
      - name: manager
        image: "localhost/rote-manager:dev"
        imagePullPolicy: IfNotPresent
        args:
        - --leader-elect
        - --max-active-runs=100
        - --max-active-runs-per-namespace=50
        - --gateway-service=rote-gateway
        - --gateway-tls-secret=rote-gateway-tls
        - --sign-in-secret=rote-sign-in-key
        - "--runner-image=$(RUNNER_IMAGE)"
        - --runner-image-pull-policy=IfNotPresent
        - "--bucket=$(BUCKET)"
        - "--s3-endpoint=$(S3_ENDPOINT)"
        - "--s3-region=$(S3_REGION)"
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        envFrom:
        - configMapRef:
            name: rote-settings
        - secretRef:
            name: rote-s3
            optional: true
        ports:
        - {name: gateway, containerPort: 8443}
        - {name: metrics, containerPort: 8080}
        - {name: health, containerPort: 8081}
        startupProbe:
          httpGet: {path: /readyz, port: health}
          periodSeconds: 1
          failureThreshold: 300
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          timeoutSeconds: 5
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          periodSeconds: 20
          timeoutSeconds: 5
        lifecycle:
          preStop:
            sleep: {seconds: 5}
        resources:
          limits:
            memory: 512Mi
          requests:
            cpu: 50m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError

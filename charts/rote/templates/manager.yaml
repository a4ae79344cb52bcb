{{- $name := include "rote.name" . }}
{{- $s3 := include "rote.s3" . | fromYaml }}
{{- $labels := include "rote.labels" (list . "manager") }}
{{- $selector := include "rote.selector" (list . "manager") }}
{{- $manager := .Values.manager }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-manager
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: {{ $manager.replicas }}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (fromYaml $labels) $manager.podLabels | toYaml | nindent 8 }}
      {{- /* Workload identity is injected when a pod is made, so a new identity needs a new pod. */}}
      {{- $identity := dict "checksum/identity" (toJson .Values.serviceAccount.annotations | sha256sum) }}
      annotations: {{- merge $identity $manager.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}-manager
      securityContext: {{- include "rote.podSecurity" . | nindent 8 }}
      {{- include "rote.pullSecrets" $manager.imagePullSecrets | nindent 6 }}
      {{- range $field := list "nodeSelector" "tolerations" "affinity" "priorityClassName" "volumes" }}
      {{- with get $manager $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
      {{- range $manager.spread }}
      - topologyKey: {{ quote .topologyKey }}
        whenUnsatisfiable: {{ .whenUnsatisfiable }}
        maxSkew: 1
        labelSelector:
          matchLabels: {{- $selector | nindent 12 }}
        matchLabelKeys: [pod-template-hash]
      {{- end }}
      containers:
      - name: manager
        image: {{ include "rote.image" (list . $manager.image) | quote }}
        imagePullPolicy: {{ $manager.image.pullPolicy }}
        args:
        - --leader-elect
        {{- with .Values.namespaces }}
        - {{ printf "--namespaces=%s" (join "," .) | quote }}
        {{- end }}
        {{- range $flag, $entries := .Values.webhooks }}
        {{- with $entries }}
        - {{ printf "--webhook-%s=%s" $flag (join "," .) | quote }}
        {{- end }}
        {{- end }}
        {{- with .Values.retention }}
        - --retention={{ . }}
        {{- end }}
        - --max-active-runs={{ int .Values.maxActiveRuns.overall }}
        - --max-active-runs-per-namespace={{ int .Values.maxActiveRuns.perNamespace }}
        - --gateway-service={{ $name }}-gateway
        - --gateway-tls-secret={{ $name }}-gateway-tls
        - --sign-in-secret={{ $name }}-sign-in-key
        - {{ printf "--runner-image=%s" (include "rote.image" (list . .Values.runner.image)) | quote }}
        - --runner-image-pull-policy={{ .Values.runner.image.pullPolicy }}
        {{- with .Values.runner.imagePullSecrets }}
        - {{ printf "--runner-image-pull-secrets=%s" (join "," .) | quote }}
        {{- end }}
        - {{ printf "--bucket=s3://%v/%s" $s3.bucket (toString $s3.prefix | trimAll "/") | trimSuffix "/" | quote }}
        {{- with $s3.endpoint }}
        - {{ printf "--s3-endpoint=%s" . | quote }}
        {{- end }}
        {{- with $s3.region }}
        - {{ printf "--s3-region=%s" . | quote }}
        {{- end }}
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        {{- with $s3.credentialsSecret }}
        {{- include "rote.credentials" . | nindent 8 }}
        {{- /* With keys given, the SDK has no cause to look for a metadata service. */}}
        - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
        {{- end }}
        {{- with $manager.env }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        {{- with $manager.envFrom }}
        envFrom: {{- toYaml . | nindent 8 }}
        {{- end }}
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
        {{- /* A pod that is being deleted gets calls until every node has heard of it. */}}
        lifecycle:
          preStop:
            sleep: {seconds: 5}
        resources: {{- toYaml $manager.resources | nindent 10 }}
        securityContext: {{- include "rote.containerSecurity" . | nindent 10 }}
        terminationMessagePolicy: FallbackToLogsOnError
        {{- with $manager.volumeMounts }}
        volumeMounts: {{- toYaml . | nindent 8 }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-gateway
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $selector | nindent 4 }}
  ports:
  - {name: gateway, port: 8443, targetPort: gateway, appProtocol: https}

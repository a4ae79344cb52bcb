{{- if .Values.seaweedfs.enabled }}
{{- $name := printf "%s-seaweedfs" (include "rote.name" .) }}
{{- $s3 := include "rote.s3" . | fromYaml }}
{{- $labels := include "rote.labels" (list . "seaweedfs") }}
{{- $selector := include "rote.selector" (list . "seaweedfs") }}
{{- $seaweedfs := .Values.seaweedfs }}
{{- if not .Values.s3.credentialsSecret }}
{{- /* An upgrade keeps the keys that the running pods hold. */}}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- $labels | nindent 4 }}
data:
  AWS_ACCESS_KEY_ID: {{ $kept.AWS_ACCESS_KEY_ID | default (randAlphaNum 20 | b64enc) | quote }}
  AWS_SECRET_ACCESS_KEY: {{ $kept.AWS_SECRET_ACCESS_KEY | default (randAlphaNum 40 | b64enc) | quote }}
{{- end }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- $labels | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: 1
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- $selector | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{- /* weed closes its volumes at once, and then spends half a minute waiting for its own connections. */}}
      terminationGracePeriodSeconds: 5
      securityContext: {{- include "rote.podSecurity" . | nindent 8 }}
      {{- include "rote.pullSecrets" $seaweedfs.imagePullSecrets | nindent 6 }}
      containers:
      - name: seaweedfs
        image: {{ include "rote.image" (list . $seaweedfs.image) | quote }}
        imagePullPolicy: {{ $seaweedfs.image.pullPolicy }}
        command: [weed, -logtostderr, server]
        args:
        - -dir=/data
        {{- /* The master, the volume server and the filer take no credentials, so only S3 leaves the pod. */}}
        - -ip=127.0.0.1
        - -ip.bind=127.0.0.1
        - -s3
        - -s3.ip.bind=0.0.0.0
        - -s3.port.iceberg=0
        - -s3.iam=false
        - -master.telemetry=false
        - -master.volumeSizeLimitMB=256
        - -volume.max=0
        - -volume.preStopSeconds=0
        env:
        {{- include "rote.credentials" $s3.credentialsSecret | nindent 8 }}
        - {name: BUCKET, value: {{ quote $s3.bucket }}}
        ports:
        - {name: s3, containerPort: 8333}
        {{- /* The pod is not ready until its bucket exists. */}}
        startupProbe:
          exec:
            command:
            - sh
            - -c
            - |
              admin() { echo "$1" | timeout 10 weed shell -master=127.0.0.1:9333 -filer=127.0.0.1:8888; }
              exists() { admin s3.bucket.list | grep -qF " $BUCKET$(printf '\t')"; }
              exists || { admin "s3.bucket.create -name $BUCKET" && exists; }
          periodSeconds: 2
          timeoutSeconds: 35
          failureThreshold: 90
        readinessProbe:
          httpGet: {path: /healthz, port: s3}
          periodSeconds: 2
          timeoutSeconds: 5
        resources: {{- toYaml $seaweedfs.resources | nindent 10 }}
        securityContext: {{- include "rote.containerSecurity" . | nindent 10 }}
        volumeMounts:
        - {name: data, mountPath: /data}
        - {name: tmp, mountPath: /tmp}
      volumes:
      - {name: tmp, emptyDir: {}}
      {{- if not $seaweedfs.persistence.enabled }}
      - {name: data, emptyDir: {}}
      {{- else }}
  volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      {{- with $seaweedfs.persistence.storageClassName }}
      storageClassName: {{ quote . }}
      {{- end }}
      resources:
        requests: {storage: {{ quote $seaweedfs.persistence.size }}}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $selector | nindent 4 }}
  ports:
  - {name: s3, port: 8333, targetPort: s3}
---
# The S3 server also listens for gRPC, on the same address.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- $labels | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- $selector | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
  - ports: [{port: 8333, protocol: TCP}]
{{- end }}

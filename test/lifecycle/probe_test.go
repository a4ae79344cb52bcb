//go:build e2e

package lifecycle

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"rote.dev/rote/test/e2e/harness"
)

// The pod calls the Service's address as a runner does, but never tries again. The image has no TLS
// client, so it speaks plain HTTP, which only a serving gateway answers with a 400.
const probePod = `
apiVersion: v1
kind: Pod
metadata: {name: probe}
spec:
  terminationGracePeriodSeconds: 0
  securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
  containers:
  - name: probe
    image: localhost/rote-runner:dev
    securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
    command:
    - bash
    - -c
    - |
      while sleep 0.05; do
        (exec 3<>/dev/tcp/%s/8443 && printf 'GET / HTTP/1.0\r\n\r\n' >&3 && read -r -t 20 _ status _ <&3 && echo "$status") || echo "dropped at $(date +%%T)"
      done
`

// probe is a pod that keeps calling the gateway.
type probe struct {
	t  *testing.T
	ns *harness.Namespace
}

func probeGateway(t *testing.T, ns *harness.Namespace) probe {
	t.Helper()
	system := harness.System(t)
	system.Kubectl("rollout", "status", "deployment/rote-manager", "--timeout=2m")
	ns.Apply(probePod, harness.Get[corev1.Service](system, "service/rote-gateway").Spec.ClusterIP)
	ns.Kubectl("wait", "pod/probe", "--for=condition=Ready", "--timeout=2m")
	return probe{t, ns}
}

func (p probe) wantAllAnswered() {
	p.t.Helper()
	log := p.ns.Kubectl("logs", "probe")
	p.ns.Kubectl("delete", "pod/probe", "--wait=false")
	answered := strings.Count(log, "400\n")
	if rest := strings.ReplaceAll(log, "400\n", ""); rest != "" || answered == 0 {
		p.t.Errorf("the gateway answered %d calls, and not these:\n%s", answered, rest)
	}
	p.t.Logf("the gateway answered %d calls", answered)
}

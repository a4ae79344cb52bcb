//go:build unix

package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const managerManifest = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: manager
  labels: &labels {app.kubernetes.io/name: rote, app.kubernetes.io/component: manager}
spec:
  selector: {matchLabels: *labels}
  template:
    metadata: {labels: *labels}
    spec: {containers: [{name: manager, image: manager, args: ["--namespaces=doctor,other"]}]}
`

// playDoctor puts an installation together, and sees each fault go. There is no kubelet, so the gateway stays away.
func playDoctor(s *stage, env *envtest.Environment) {
	doctor := func(code int, texts ...string) {
		s.Helper()
		s.start("kubectl rote doctor -n doctor").exits(code, texts...)
	}
	kubectl := func(input, line string) { s.pipe(input, "kubectl -n doctor "+line).exits(0) }
	lease := func(renewed time.Time) {
		kubectl(fmt.Sprintf(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: manager.rote.dev},
spec: {holderIdentity: manager-1_a, leaseDurationSeconds: 600, renewTime: %q}}`, renewed.UTC().Format(metav1.RFC3339Micro)), "apply --validate=false -f -")
	}
	doctor(1, "✓ Cluster", "✓ CRDs", "✗ Policy", "✗ Manager  there is none", "- Leader", "- Gateway", "- Bucket", "✓ Model    none", "viewer, inspector, starter, approver, editor")

	kubectl(managerManifest, "create --validate=false -f -")
	kubectl("", "create secret generic rote-model --from-literal provider=anthropic --from-literal name=m --from-literal apiKey="+textedCode)
	lease(time.Now().Add(-time.Hour))
	doctor(1, "no replica of doctor/manager is ready", "✗ Leader", "✗ Gateway  the Service doctor/rote-gateway is missing", "✗ Model", "rote.dev/origins")
	s.start("kubectl rote doctor").exits(1, "serves only doctor,other").hidesCode()

	policy := must(filepath.Abs("../../config/rbac/admission.yaml"))
	kubectl("", "create --validate=false -f "+policy)
	kubectl("", `patch deployment manager --subresource=status --type=merge -p {"status":{"replicas":2,"readyReplicas":2}}`)
	kubectl("", "annotate secret rote-model rote.dev/origins=https://api.anthropic.com")
	lease(time.Now())
	doctor(1, "✓ Policy", "has 2 of 2 replicas ready", "✓ Leader   manager-1\n", "✓ Model    anthropic/m")
	kubectl("", "delete -f "+policy)

	s.write("ann", string(must(must(env.AddUser(envtest.User{Name: "ann"}, nil)).KubeConfig())))
	const asAnn = "rote doctor --cluster --kubeconfig ann -n doctor"
	s.start(asAnn).exits(1, "✗ Rights", "viewer role")
	kubectl("", "create role reader --verb=get,list,watch --resource=runs.rote.dev")
	kubectl("", "create rolebinding reader --role=reader --user=ann")
	s.eventually(asAnn, "viewer; not inspector").exits(0, "as ann", "✓ CRDs", "- Policy", "- Manager", "- Leader", "- Gateway", "- Model    not checked: you may not read")

	const scriptStatus = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/"
	move := func(from, to string) {
		kubectl("", fmt.Sprintf(`patch crd scripts.rote.dev --type=json -p [{"op":"move","from":%q,"path":%q}]`, scriptStatus+from, scriptStatus+to))
	}
	move("steps", "older")
	s.eventually(asAnn, "lack Script.status.steps;").exits(1)
	move("older", "steps")

	// The shop is a server of this test's, and no API server.
	s.write("away", `{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: "`+s.shop+`"}}]}`)
	s.start("kubectl rote doctor --kubeconfig away").exits(1, "✗ Cluster", "--context")
}

// eventually repeats a command until it prints a text, since the API server takes a moment to publish a change.
func (s *stage) eventually(line, text string) (p *process) {
	s.Helper()
	s.until(text, func() bool {
		p = s.start(line)
		_ = p.command.Wait() // The caller checks the exit code.
		return strings.Contains(p.stdout.String(), text)
	})
	return p
}

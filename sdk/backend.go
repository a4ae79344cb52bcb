package sdk

import (
	"context"
	"io"

	"github.com/coder/websocket"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/plan"
)

// backend is where a Client's objects are kept and its Runs are carried out: this machine, or a cluster.
// An absent object is nil, with no error.
type backend interface {
	// place completes "there is no Run ...".
	place() string
	automation(ctx context.Context, namespace, name string) (*v1alpha1.Automation, error)
	script(ctx context.Context, namespace, name string) (*v1alpha1.Script, error)
	automations(ctx context.Context) ([]*v1alpha1.Automation, error)
	// scriptsOf looks up an Automation's revisions and its user's Script, and nothing else.
	scriptsOf(a *v1alpha1.Automation) plan.Objects
	// obey has an order carried out, and returns the Automation as it is then.
	obey(ctx context.Context, a *v1alpha1.Automation, order plan.Order) (*v1alpha1.Automation, error)
	// runs lists at least the Runs that FindRun may mean by name or, with "", all.
	runs(ctx context.Context, name string) ([]*v1alpha1.Run, error)
	// itemsSoFar is the table of a parent that has not ended.
	itemsSoFar(ctx context.Context, parent *v1alpha1.Run) ([]Item, error)
	listArtifacts(ctx context.Context, run *v1alpha1.Run) ([]blob.Object, error)
	readArtifact(ctx context.Context, run *v1alpha1.Run, name string, offset, length int64) (io.ReadCloser, error)
	// watch passes on the Run as it is, and each change, until see returns false.
	watch(ctx context.Context, run *v1alpha1.Run, see func(*v1alpha1.Run) bool) error
	// respond adds to spec.responses, provided that the Run still waits for that answer.
	respond(ctx context.Context, run *v1alpha1.Run, response v1alpha1.Response) error
	cancel(ctx context.Context, run *v1alpha1.Run) error
	resend(ctx context.Context, run *v1alpha1.Run, manifests *Manifests) (*v1alpha1.Delivery, error)
	live(ctx context.Context, run *v1alpha1.Run) (*websocket.Conn, error)
	// subject finds what a Request means to run, and carryOut creates its Run and sees it to the end.
	subject(ctx context.Context, req Request) (subject, error)
	carryOut(ctx context.Context, req Request) (*v1alpha1.Run, error)
}

// Run carries out one Run, and returns it finished: its status says whether it succeeded. Cancelling ctx cancels it.
// With a nil Run the error says why none was started, and is an *InputError if the caller can cure it. Beside a Run,
// an error says that the Run could not be kept in the state folder or, on a cluster, followed to its end.
func (c *Client) Run(ctx context.Context, req Request) (*v1alpha1.Run, error) {
	return c.backend.carryOut(ctx, req)
}

// Automation returns an Automation, or nil. A state folder has only its status and scriptRef, once a Run has ended.
func (c *Client) Automation(ctx context.Context, namespace, name string) (*v1alpha1.Automation, error) {
	return c.backend.automation(ctx, namespace, name)
}

// Automations lists the Automations of the state folder, or of the cluster's namespace.
func (c *Client) Automations(ctx context.Context) ([]*v1alpha1.Automation, error) {
	return c.backend.automations(ctx)
}

// Script returns a Script, or nil. A state folder has only the learned ones.
func (c *Client) Script(ctx context.Context, namespace, name string) (*v1alpha1.Script, error) {
	return c.backend.script(ctx, namespace, name)
}

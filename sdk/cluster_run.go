package sdk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/internal/plan"
)

// subject takes the Automation from the cluster. Files only pick it, or give the Run:
// to apply an Automation would start a second Run, its own.
func (c *cluster) subject(ctx context.Context, req Request) (subject, error) {
	m := cmp.Or(req.Manifests, &Manifests{})
	s, name := subject{objects: objects{manifests: m, namespace: c.namespace}}, req.Name
	inFiles := c.namespace
	switch {
	case req.RetryOf != nil:
		run, err := again(req)
		if err != nil {
			return s, err
		}
		s.run, s.namespace, inFiles, name = run, run.Namespace, cmp.Or(m.Assumed, run.Namespace), run.Spec.AutomationRef.Name
	case req.Manifests != nil:
		object, err := choose(m, req.Name)
		if err != nil {
			return s, err
		}
		if inFiles, name = object.GetNamespace(), object.GetName(); m.Assumed == "" {
			s.namespace = inFiles
		}
		if c.chosen && s.namespace != c.namespace {
			return s, inputErrorf("%s: it is in the namespace %s, not %s; leave out -n, or change the file", m.Locate(object, ""), s.namespace, c.namespace)
		}
		if run, ok := object.(*v1alpha1.Run); ok {
			if err := located(m, run, plan.ValidateRun(run)); err != nil {
				return s, err
			}
			s.run, name = run, run.Spec.AutomationRef.Name
		}
	}
	if name == "" {
		return s, inputErrorf("there is nothing to run; name an Automation")
	}
	var err error
	if s.automation, err = c.automation(ctx, s.namespace, name); err != nil {
		return s, err
	} else if s.automation == nil {
		return s, inputErrorf("there is no Automation %q %s; create it with kubectl apply", name, c.placeOf(s.namespace))
	}
	if own := find(m.Automations, inFiles, name); own != nil && !sameJSON(own.Spec, s.automation.Spec) {
		return s, unapplied(m, own)
	}
	s.stored = func(ctx context.Context, name string) (*v1alpha1.Script, error) {
		return c.script(ctx, s.namespace, name)
	}
	if ref := s.automation.Spec.ScriptRef; ref != nil {
		if own := find(m.Scripts, inFiles, ref.Name); own != nil {
			if theirs, err := s.stored(ctx, ref.Name); err != nil {
				return s, err
			} else if theirs == nil || !sameJSON(own.Spec, theirs.Spec) {
				return s, unapplied(m, own)
			}
		}
	}
	return s, nil
}

func unapplied(m *Manifests, object manifest.Object) error {
	return inputErrorf("%s: the cluster's is not the same, and is the one that would run; apply the file with kubectl first", m.Locate(object, ""))
}

// sameJSON compares by meaning, since the API server reorders and respaces free-form JSON.
func sameJSON(a, b any) bool {
	decoded := func(value any) (out any) {
		text, _ := json.Marshal(value) // API types always encode.
		_ = json.Unmarshal(text, &out)
		return out
	}
	return reflect.DeepEqual(decoded(a), decoded(b))
}

func (c *cluster) create(ctx context.Context, req Request) (*v1alpha1.Run, error) {
	s, err := c.subject(ctx, req)
	if err != nil {
		return nil, err
	}
	made, err := s.request(ctx, req)
	if err != nil {
		return nil, err
	}
	if secrets := slices.Sorted(maps.Keys(made.Secrets)); len(secrets) > 0 {
		return nil, inputErrorf("input %q is secret, and whoever can read the Run would see it; on a cluster it must come from a Secret", secrets[0])
	}
	run := made.Run
	for i := range run.Spec.Inputs {
		if file := plan.FileOf(&run.Spec.Inputs[i]); file != nil && file.Path != "" {
			return nil, inputErrorf("input %q is a file on this machine; on a cluster it must come from a ConfigMap, a Secret or the bucket", run.Spec.Inputs[i].Name)
		}
	}
	run.ObjectMeta = metav1.ObjectMeta{Namespace: run.Namespace, Name: run.Name, Labels: run.Labels, Annotations: run.Annotations}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// An interrupt must not leave a Run that no one follows or cancels.
	created := &v1alpha1.Run{}
	err = c.request("POST", "runs", run.Namespace).Param("fieldValidation", "Strict").Body(run).Do(context.WithoutCancel(ctx)).Into(created)
	switch {
	case err == nil:
		return plain(created), nil
	case apierrors.IsAlreadyExists(err):
		return nil, inputErrorf("there is a Run %s already; give yours a generateName, or use rote retry", run.Name)
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsForbidden(err):
		return nil, asInputError(err)
	}
	return nil, fmt.Errorf("the Run %s may not have been created; look for it before you start another: %w", run.Name, err)
}

// cancelPatience is how long a cancelled Run is followed further.
const cancelPatience = time.Minute

func (c *cluster) carryOut(ctx context.Context, req Request) (*v1alpha1.Run, error) {
	run, err := c.create(ctx, req)
	if err != nil {
		return nil, err
	}
	req.report(Progress{Message: "Created Run " + run.Name + " " + c.placeOf(run.Namespace)})
	f := &follower{cluster: c, req: &req, run: run}
	err = f.follow(ctx)
	if err != nil && ctx.Err() != nil {
		// A Run that is being cancelled must not be approved.
		req.Ask = nil
		ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelPatience)
		defer stop()
		err = c.cancel(ctx, f.run)
		if _, ended := errors.AsType[*InputError](err); ended || err == nil {
			err = f.follow(ctx)
		}
	}
	if err != nil {
		err = fmt.Errorf("cannot follow Run %s to its end: %w", run.Name, err)
	}
	HideAnswers(f.run)
	return f.run, err
}

// follower turns the changes of a Run on a cluster into the calls of its Request.
type follower struct {
	cluster *cluster
	req     *Request
	run     *v1alpha1.Run
	started bool
	message string
	asking  *asking
	// childWaits says that a parent counts an item which waits for a person.
	childWaits atomic.Bool
}

func (f *follower) follow(ctx context.Context) error {
	defer func() { f.asking.stop() }()
	var attending sync.WaitGroup
	defer attending.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	parent := f.run
	attending.Go(func() { f.attend(ctx, parent) })
	return f.cluster.watch(ctx, f.run, func(run *v1alpha1.Run) bool {
		f.run = run
		status := &run.Status
		question, notAsked := Asked(run, "")
		if f.asking != nil && f.asking.question.ID != question.ID {
			f.asking.stop()
			f.asking = nil
		}
		if !f.started && (status.Mode != "" || status.Items != nil) {
			f.started = true
			f.req.started(run)
		}
		switch {
		case status.Items != nil && status.Phase != v1alpha1.PhasePending:
			f.childWaits.Store(status.Items.Waiting > 0)
			f.req.counted(run)
		case notAsked == nil && f.asking == nil:
			f.asking = f.relay(run).startAsking(ctx, question)
		case status.Waiting == nil && !status.Phase.Finished() && status.Message != "" && status.Message != f.message:
			f.message = status.Message
			if status.Reason == v1alpha1.ReasonRetrying && status.RetryTime != nil && f.req.Retrying != nil {
				f.req.Retrying(run.DeepCopy())
			} else {
				f.req.report(Progress{Message: status.Message})
			}
		}
		return !status.Phase.Finished()
	})
}

// relay returns a Request whose Ask also hands the answer to the Run. Unanswered, the Run waits for someone else.
func (f *follower) relay(run *v1alpha1.Run) *Request {
	return &Request{Ask: func(ctx context.Context, question Question) (answer Answer, err error) {
		if err = ErrNoOneToAsk; f.req.Ask != nil {
			answer, err = f.req.Ask(ctx, question)
		}
		var response v1alpha1.Response
		if err == nil {
			response, err = responseTo(question, answer)
		}
		if err == nil {
			err = f.cluster.respond(ctx, run, response)
		}
		if err != nil && ctx.Err() == nil {
			if !errors.Is(err, ErrNoOneToAsk) {
				f.req.report(Progress{Message: "The answer was not taken: " + err.Error()})
			}
			f.req.report(f.req.waitingNote(run, question))
		}
		return answer, err
	}}
}

package sdk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
)

// local is the backend of this machine.
type local struct{ *Client }

func (l local) place() string { return "in the state folder " + l.state.Path("") }

func (l local) subject(_ context.Context, req Request) (subject, error) { return l.pick(req) }

func (l local) automation(_ context.Context, namespace, name string) (*v1alpha1.Automation, error) {
	a := &v1alpha1.Automation{}
	a.Namespace, a.Name = namespace, name
	if found, err := l.state.readJSON(automationKey(a, statusFile), &a.Status); !found {
		return nil, l.state.unusable(err)
	}
	var own ownScript
	found, err := l.state.readJSON(automationKey(a, ownFile), &own)
	if found {
		a.Spec.ScriptRef = &own.Ref
	}
	return a, l.state.unusable(err)
}

func (l local) automations(ctx context.Context) (all []*v1alpha1.Automation, err error) {
	if _, err := l.state.checkFormat(); err != nil {
		return nil, l.state.unusable(err)
	}
	keys, _ := fs.Glob(os.DirFS(l.state.Path("")), "automations/*/*/"+statusFile) // The pattern is well formed.
	for _, key := range keys {
		parts := strings.Split(key, "/")
		if a, err := l.automation(ctx, parts[1], parts[2]); err != nil {
			return nil, err
		} else if a != nil {
			all = append(all, a)
		}
	}
	return all, nil
}

func (l local) scriptsOf(a *v1alpha1.Automation) plan.Objects {
	return objects{manifests: &Manifests{}, stored: func(_ context.Context, name string) (*v1alpha1.Script, error) {
		if !plan.IsOwn(a, &v1alpha1.ScriptRef{Name: name}) {
			return l.state.script(a.Namespace, name)
		}
		var own ownScript
		_, err := l.state.readJSON(automationKey(a, ownFile), &own)
		return &v1alpha1.Script{ObjectMeta: metav1.ObjectMeta{Namespace: a.Namespace, Name: name}, Spec: own.Spec}, l.state.unusable(err)
	}}
}

func (l local) script(_ context.Context, namespace, name string) (*v1alpha1.Script, error) {
	return l.state.script(namespace, name)
}

func (l local) reread(ctx context.Context, run *v1alpha1.Run) (*v1alpha1.Run, error) {
	now, err := l.state.readRun(ctx, runKey(run))
	if now == nil && err == nil {
		err = fmt.Errorf("the Run %s has been deleted", run.Name)
	}
	return now, err
}

func (l local) watch(ctx context.Context, run *v1alpha1.Run, see func(*v1alpha1.Run) bool) error {
	var last *v1alpha1.Run
	return wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		now, err := l.reread(ctx, run)
		if err != nil || reflect.DeepEqual(now, last) {
			return false, err
		}
		last = now.DeepCopy()
		return !see(now), nil
	})
}

func (l local) respond(ctx context.Context, run *v1alpha1.Run, response v1alpha1.Response) error {
	run, err := l.reread(ctx, run)
	if err != nil {
		return err
	}
	if _, err := Asked(run, response.ID); err != nil {
		return err
	}
	if err = l.state.post(ctx, run, response); errors.Is(err, fs.ErrExist) {
		return answeredAlready(run)
	}
	return err
}

func (l local) cancel(ctx context.Context, run *v1alpha1.Run) error {
	// Unlike Put, this does not bring back the folder of a Run that has just ended.
	err := os.WriteFile(l.state.Path(liveKey(run, "cancel")), nil, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if run, err = l.reread(ctx, run); err == nil {
			return endedAlready(run)
		}
	}
	return err
}

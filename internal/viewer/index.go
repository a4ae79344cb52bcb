package viewer

import (
	"context"
	"errors"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/sdk"
)

// index remembers where each Run is kept, so that finding one by its UID does not read all the others.
type index struct {
	client *sdk.Client
	// known maps a UID to a Run that has only its names.
	known sync.Map
}

func (x *index) add(run *v1alpha1.Run) {
	x.known.Store(string(run.UID), &v1alpha1.Run{
		ObjectMeta: metav1.ObjectMeta{Namespace: run.Namespace, Name: run.Name, UID: run.UID},
		Spec:       v1alpha1.RunSpec{AutomationRef: run.Spec.AutomationRef},
	})
}

// list returns all Runs, oldest first.
func (x *index) list(ctx context.Context) ([]*v1alpha1.Run, error) {
	runs, err := x.client.Runs(ctx)
	for _, run := range runs {
		x.add(run)
	}
	return runs, err
}

// find returns a Run as it is now. It also takes whatever else names a Run on the command line.
func (x *index) find(ctx context.Context, uid string) (*v1alpha1.Run, error) {
	names, known := x.known.Load(uid)
	if !known {
		run, err := x.client.FindRun(ctx, uid)
		if _, refused := errors.AsType[*sdk.InputError](err); refused {
			return nil, notFound{err}
		} else if err != nil {
			return nil, err
		}
		x.add(run)
		return run, nil
	}
	var run *v1alpha1.Run
	if err := x.client.Watch(ctx, names.(*v1alpha1.Run), func(now *v1alpha1.Run) bool { run = now; return false }); run == nil {
		return nil, err
	}
	return run, nil
}

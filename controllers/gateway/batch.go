package gateway

import (
	"context"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// unspent returns what a child's batch has left for it to repair with.
func (s *Server) unspent(ctx context.Context, a *v1alpha1.Automation, child *v1alpha1.Run) (*protocol.Budget, error) {
	uid := child.Labels[v1alpha1.LabelParent]
	unrecorded, err := labels.Parse(v1alpha1.LabelParent + "=" + uid + ",!" + v1alpha1.LabelRecorded)
	if err != nil {
		return nil, err
	}
	// The children are read before the parent, so one that is being recorded may count twice, but never goes uncounted.
	var siblings v1alpha1.RunList
	if err := s.Client.List(ctx, &siblings, client.InNamespace(child.Namespace), client.MatchingLabelsSelector{Selector: unrecorded}); err != nil {
		return nil, err
	}
	var parent v1alpha1.Run
	if err := s.Client.Get(ctx, client.ObjectKey{Namespace: child.Namespace, Name: child.Spec.Item.Parent}, &parent); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	if parent.Status.Usage == nil || string(parent.UID) != uid {
		return &protocol.Budget{}, nil
	}
	var others []*v1alpha1.Run
	for i := range siblings.Items {
		if other := &siblings.Items[i]; other.UID != child.UID {
			others = append(others, other)
		}
	}
	return new(plan.Unspent(a, new(plan.TotalUsage(child, *parent.Status.Usage)), others)), nil
}

package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/cache"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/itemlist"
	"rote.dev/rote/internal/protocol"
)

const (
	maxInlineItems = 1000
	keptLists      = 8
	keepListFor    = 10 * time.Minute
)

// SecretLister is what Objects must also be for ListItems to follow a secretSelector.
type SecretLister interface {
	// SecretNames returns the names of the Secrets that match. It may stop once it has more than limit.
	SecretNames(ctx context.Context, selector labels.Selector, limit int) ([]string, error)
}

// Lists keeps the lists of the latest fan-outs, so that a child neither reads nor parses its list again.
// The zero value is ready, and safe for concurrent use.
type Lists struct {
	mutex sync.Mutex
	kept  *cache.LRUExpireCache
}

func (l *Lists) get(key string, read func() (*itemlist.List, error)) (*itemlist.List, error) {
	// It is held while reading, so that children which start together read once.
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.kept == nil {
		l.kept = cache.NewLRUExpireCache(keptLists)
	}
	kept, _ := l.kept.Get(key)
	list, ok := kept.(*itemlist.List)
	if !ok {
		var err error
		if list, err = read(); err != nil {
			return nil, err
		}
	}
	l.kept.Add(key, list, keepListFor)
	return list, nil
}

// ListItems returns the names of an Automation's items, in the order in which they start. It checks each
// entry of a list against the inputs that read it, so that a bad row stops a batch before its first item.
func ListItems(ctx context.Context, req Request) ([]string, error) {
	r, err := newResolver(ctx, req)
	if err != nil {
		return nil, err
	}
	if r.Run != nil {
		if err := r.keepsItemInputs(); err != nil {
			return nil, err
		}
	}
	return r.itemNames(ctx)
}

func (r *resolver) itemNames(ctx context.Context) ([]string, error) {
	switch {
	case r.Automation.Spec.ForEach == nil:
		return nil, protocol.Fail(v1alpha1.ReasonInvalidSpec, "Automation %q no longer has a forEach", r.Automation.Name)
	case overSecrets(r.Automation):
		return r.secretNames(ctx)
	}
	list, source, err := r.list(ctx)
	if err != nil {
		return nil, err
	}
	for i := range r.inputs {
		for at := 0; at < len(list.Items) && itemKey(&r.inputs[i].Input) != ""; at++ {
			if _, err := entryInput(&r.inputs[i], &list.Items[at], source); err != nil {
				return nil, err
			}
		}
	}
	return namesOf(list), nil
}

func namesOf(list *itemlist.List) []string {
	names := make([]string, len(list.Items))
	for i := range names {
		names[i] = list.Items[i].Name
	}
	return names
}

func (r *resolver) secretNames(ctx context.Context) ([]string, error) {
	lister, ok := r.Objects.(SecretLister)
	if !ok {
		return nil, errors.New("these objects cannot list Secrets")
	}
	selector := selectorOf(r.Automation.Spec.ForEach)
	names, err := lister.SecretNames(ctx, selector, itemlist.MaxItems)
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, protocol.Fail(v1alpha1.ReasonInvalidItems, "no Secret matches forEach.secretSelector (%s); label each account's Secret so", selector)
	case len(names) > itemlist.MaxItems:
		return nil, protocol.Fail(v1alpha1.ReasonInvalidItems, "more than %d Secrets match forEach.secretSelector (%s); split them over several Automations", itemlist.MaxItems, selector)
	}
	return slices.Sorted(slices.Values(names)), nil
}

// list returns the Automation's list, and what a message calls it. Only the Runs of one fan-out share a reading.
func (r *resolver) list(ctx context.Context) (list *itemlist.List, source string, err error) {
	a, each := r.Automation, r.Automation.Spec.ForEach
	source = "forEach.items"
	if from := each.ItemsFrom; from != nil && from.ConfigMapKeyRef != nil {
		source = fmt.Sprintf("key %q of ConfigMap %q", from.ConfigMapKeyRef.Key, from.ConfigMapKeyRef.Name)
	} else if from != nil {
		source = from.Path
	}
	read := func() (*itemlist.List, error) {
		data, err := r.listContent(ctx, each)
		if err != nil {
			return nil, err
		}
		list, err := itemlist.Parse(data, each.Key)
		if err != nil {
			return nil, protocol.Fail(v1alpha1.ReasonInvalidItems, "%s: %v", source, err)
		}
		return list, nil
	}
	if r.Lists == nil || r.Run == nil || r.Run.Spec.Item != nil && r.Run.Labels[v1alpha1.LabelParent] == "" {
		list, err = read()
	} else {
		parent := cmp.Or(r.Run.Labels[v1alpha1.LabelParent], string(r.Run.UID))
		list, err = r.Lists.get(digestOf(a.Namespace, a.Name, a.UID, a.Generation, source, each.Key, parent), read)
	}
	return list, source, err
}

func (r *resolver) listContent(ctx context.Context, each *v1alpha1.ForEach) ([]byte, error) {
	switch from := each.ItemsFrom; {
	case from == nil:
		return json.Marshal(each.Items)
	case from.ConfigMapKeyRef != nil:
		return r.configMapBytes(ctx, "forEach.itemsFrom", from.ConfigMapKeyRef)
	case r.ReadLocal == nil:
		return nil, protocol.Fail(v1alpha1.ReasonInvalidSpec, "forEach.itemsFrom.path works only with rote run; on a cluster, keep the list in a ConfigMap")
	}
	data, err := r.ReadLocal(each.ItemsFrom.Path, itemlist.MaxBytes+1)
	if err != nil {
		return nil, protocol.Fail(v1alpha1.ReasonFileNotFound, "forEach.itemsFrom: %v; give the path of a file that you can read", err)
	}
	return data, nil
}

// checkItems is Check's look at the list. Secrets are listed only when a batch begins.
func (r *resolver) checkItems(ctx context.Context) error {
	if r.Automation.Spec.ForEach == nil || overSecrets(r.Automation) {
		return nil
	}
	_, err := r.itemNames(ctx)
	return err
}

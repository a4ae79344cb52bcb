package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/internal/protocol"
)

// elsewhere says that a fault is only an object which the files lack. A cluster may have it, or get it later.
func elsewhere(err error) bool {
	failure, ok := errors.AsType[*protocol.Failure](err)
	return ok && slices.Contains([]v1alpha1.Reason{v1alpha1.ReasonSecretNotFound, v1alpha1.ReasonConfigMapNotFound, v1alpha1.ReasonScriptNotFound}, failure.Reason)
}

// dryRun has the API server try an object, as it would apply it, and keep nothing.
func (c *cluster) dryRun(ctx context.Context, m *Manifests, resource string, object manifest.Object) error {
	namespace := object.GetNamespace()
	if m.Assumed != "" {
		namespace = c.namespace
	} else if c.chosen && namespace != c.namespace {
		return inputErrorf("%s: it is in the namespace %s, not %s", m.Locate(object, ""), namespace, c.namespace)
	}
	var fields map[string]any
	text, _ := json.Marshal(object) // API types always encode.
	_ = json.Unmarshal(text, &fields)
	delete(fields, "status")
	fields["metadata"] = map[string]any{
		"name": object.GetName(), "generateName": object.GetGenerateName(), "labels": object.GetLabels(), "annotations": object.GetAnnotations(),
	}
	text, _ = json.Marshal(fields)
	request := c.api.Post()
	if object.GetName() != "" {
		request = c.api.Patch(types.ApplyPatchType).Name(object.GetName()).Param("force", "true")
	}
	err := request.Namespace(namespace).Resource(resource).Timeout(requestTimeout).Body(text).
		Param("dryRun", "All").Param("fieldManager", "rote").Param("fieldValidation", "Strict").Do(ctx).Error()
	if _, refused := errors.AsType[*apierrors.StatusError](err); refused {
		return asInputError(fmt.Errorf("%s: the cluster refuses it: %w", m.Locate(object, ""), err))
	}
	return err
}

func (c *cluster) dryRunAll(ctx context.Context, m *Manifests) error {
	var faults []error
	var unreachable error
	try := func(resource string, object manifest.Object) {
		if unreachable != nil {
			return
		}
		err := c.dryRun(ctx, m, resource, object)
		if _, input := errors.AsType[*InputError](err); input {
			faults = append(faults, err)
		} else {
			unreachable = err
		}
	}
	for _, s := range m.Scripts {
		try("scripts", s)
	}
	for _, a := range m.Automations {
		try("automations", a)
	}
	for _, run := range m.Runs {
		try("runs", run)
	}
	return errors.Join(append(faults, unreachable)...)
}

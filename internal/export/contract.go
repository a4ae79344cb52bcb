package export

import (
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/internal/script"
)

const (
	digestAnnotation = "rote.dev/contract-digest"
	contractYAML     = "script.yaml"
	contractJSON     = "script.json"
)

// contract returns a Script as YAML and as JSON, with its digest and nothing of where it was kept.
func contract(s *v1alpha1.Script) (asYAML, asJSON []byte, err error) {
	sealed := &v1alpha1.Script{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Script"},
		ObjectMeta: metav1.ObjectMeta{Name: s.Name, Annotations: map[string]string{digestAnnotation: script.Digest(&s.Spec)}},
		Spec:       s.Spec,
	}
	if asYAML, err = manifest.YAML(sealed); err != nil {
		return nil, nil, err
	}
	asJSON, err = json.MarshalIndent(sealed, "", "  ")
	return asYAML, append(asJSON, '\n'), err
}

// Verify reports a contract that has changed since it was exported. Any other Script passes.
func Verify(s *v1alpha1.Script) error {
	stated, sealed := s.Annotations[digestAnnotation]
	if !sealed || stated == script.Digest(&s.Spec) {
		return nil
	}
	return fmt.Errorf("it has changed since it was exported: its digest is %s, not %s. If the change is meant, remove the annotation %s",
		script.Digest(&s.Spec), stated, digestAnnotation)
}

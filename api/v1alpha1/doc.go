// Package v1alpha1 holds the three kinds of Rote: Automation, Script and Run.
//
// +kubebuilder:object:generate=true
// +groupName=rote.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "rote.dev", Version: "v1alpha1"}

// AddToScheme registers the three kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Automation{}, &AutomationList{}, &Script{}, &ScriptList{}, &Run{}, &RunList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

const (
	// AnnotationOrigins lists the origins that the values of a Secret may go to.
	AnnotationOrigins = "rote.dev/origins"
	// LabelAutomation names the Automation that an object belongs to.
	LabelAutomation = "rote.dev/automation"
	// ModelSecretName is the Secret that gives the model to Automations that name none.
	ModelSecretName = "rote-model"
)

package manifest

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
)

// Object is an object of any kind that a Set holds.
type Object interface {
	metav1.Object
	runtime.Object
}

type kind struct {
	apiVersion string
	// add appends an empty object to the Set.
	add func(*Set) Object
}

var kinds = map[string]kind{
	"Automation": {v1alpha1.GroupVersion.String(), func(s *Set) Object { return appendNew(&s.Automations) }},
	"Script":     {v1alpha1.GroupVersion.String(), func(s *Set) Object { return appendNew(&s.Scripts) }},
	"Run":        {v1alpha1.GroupVersion.String(), func(s *Set) Object { return appendNew(&s.Runs) }},
	"Secret":     {"v1", func(s *Set) Object { return appendNew(&s.Secrets) }},
	"ConfigMap":  {"v1", func(s *Set) Object { return appendNew(&s.ConfigMaps) }},
}

func appendNew[T any](list *[]*T) *T {
	object := new(T)
	*list = append(*list, object)
	return object
}

// add reads one document, or one item of a List.
func (l *loader) add(file string, node *yaml.Node, depth int) {
	node = resolve(node)
	d := &decoder{loader: l, source: source{file: file, node: node}, depth: depth}
	if sortOf(node) == nothing || !d.enter(node) {
		return
	}
	if sortOf(node) != aMap {
		d.fault(node, nil, "this is %s, not an object; a manifest starts with apiVersion and kind, and --- separates several", sortOf(node))
		return
	}
	name := textAt(node, "kind")
	if _, items := member(node, "items"); items != nil && strings.HasSuffix(name, "List") {
		if sortOf(items) != nothing && d.is(items, field.NewPath("items"), aList) {
			for _, item := range items.Content {
				l.add(file, item, d.depth)
			}
		}
		return
	}
	d.source.name(name)
	if !d.recognise(name, textAt(node, "apiVersion")) {
		return
	}
	object := kinds[name].add(l.set)
	faults := len(l.errs)
	d.decode(node, nil, reflect.ValueOf(object).Elem())
	if len(l.errs) == faults {
		d.checkNames(object)
	}
	if secret, ok := object.(*corev1.Secret); ok {
		mergeStringData(secret)
	}
	l.objects, l.set.sources[object] = append(l.objects, object), d.source
}

// recognise reports whether the document is of a kind that Rote reads. A slip in one of those is a fault.
func (d *decoder) recognise(name, apiVersion string) bool {
	names := slices.Sorted(maps.Keys(kinds))
	known, isKnown := kinds[name]
	group, _, _ := strings.Cut(apiVersion, "/")
	ours := strings.HasPrefix(strings.ToLower(group), "rote")
	foreign := !ours && strings.Contains(group, ".")
	misspelt := slices.ContainsFunc(names, func(k string) bool { return strings.EqualFold(k, name) || k+"s" == name })
	switch {
	case name == "":
		d.fail("%s: this is missing; add one of: %s", d.source.locate("kind"), strings.Join(names, ", "))
	case isKnown && apiVersion == known.apiVersion:
		return true
	case isKnown && !foreign:
		d.fail("%s: %q is not the version of this kind; write apiVersion: %s", d.source.locate("apiVersion"), apiVersion, known.apiVersion)
	case ours || misspelt && !foreign:
		d.fail("%s: unknown kind; %s", d.source.locate("kind"), suggest(name, names))
	default:
		d.set.Notices = append(d.set.Notices, d.source.locate("")+": ignored, since Rote does not read this kind of "+apiVersion)
	}
	return false
}

func (d *decoder) checkNames(object Object) {
	name := object.GetName()
	if _, isRun := object.(*v1alpha1.Run); isRun && name == "" && object.GetGenerateName() != "" {
		name = object.GetGenerateName() + "x"
	}
	switch {
	case name == "":
		d.fail("%s: this is missing; give the object a name", d.source.locate("metadata.name"))
	case len(validation.IsDNS1123Subdomain(name)) > 0:
		d.fail("%s: use at most 253 lower-case letters, digits, - and ., with a letter or digit at each end", d.source.locate("metadata.name"))
	}
	if namespace := object.GetNamespace(); namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		d.fail("%s: use at most 63 lower-case letters, digits and -, with a letter or digit at each end", d.source.locate("metadata.namespace"))
	}
}

func mergeStringData(secret *corev1.Secret) {
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	for key, value := range secret.StringData {
		secret.Data[key] = []byte(value)
	}
	secret.StringData = nil
}

// fillNamespaces puts objects that name no namespace in the one that the others name, as kubectl apply -n would.
func (l *loader) fillNamespaces() {
	named := map[string]bool{}
	namespace := metav1.NamespaceDefault
	for _, object := range l.objects {
		if object.GetNamespace() != "" {
			namespace = object.GetNamespace()
			named[namespace] = true
		}
	}
	if len(named) == 0 {
		l.set.Assumed = namespace
	} else if len(named) > 1 {
		namespace = metav1.NamespaceDefault
	}
	for _, object := range l.objects {
		if object.GetNamespace() == "" {
			object.SetNamespace(namespace)
		}
	}
}

func (l *loader) refuseDuplicates() {
	first := map[[3]string]source{}
	for _, object := range l.objects {
		key := [3]string{object.GetObjectKind().GroupVersionKind().Kind, object.GetNamespace(), object.GetName()}
		if other, repeated := first[key]; repeated && object.GetName() != "" {
			l.fail("%s: it is also at %s:%d; remove or rename one", l.set.Locate(object, ""), other.file, other.node.Line)
		} else {
			first[key] = l.set.sources[object]
		}
	}
}

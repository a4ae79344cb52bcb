package viewer

import (
	"net/http"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/sdk"
)

func (s *Server) listAutomations(r *http.Request) (any, error) {
	all, err := s.client.Automations(r.Context())
	names := []string{}
	for _, a := range all {
		names = append(names, a.Namespace+"/"+a.Name)
	}
	return names, err
}

func (s *Server) automation(r *http.Request) (*v1alpha1.Automation, error) {
	return s.client.FindAutomation(r.Context(), r.PathValue("namespace")+"/"+r.PathValue("name"))
}

func (s *Server) showAutomation(r *http.Request) (any, error) {
	a, err := s.automation(r)
	if err != nil {
		return nil, err
	}
	return map[string]any{"prompt": a.Spec.Prompt, "status": a.Status, "insights": sdk.InsightsOf(a)}, nil
}

// showRevision returns a Script, and how it differs from the one that the query's from names, or else from its parent.
func (s *Server) showRevision(r *http.Request) (any, error) {
	a, err := s.automation(r)
	if err != nil {
		return nil, err
	}
	ref, err := sdk.FindRevision(a, r.PathValue("revision"))
	if err != nil {
		return nil, err
	}
	script, err := s.client.Revision(r.Context(), a, ref)
	if err == nil {
		script, err = sdk.Export(script, script.Name)
	}
	if err != nil {
		return nil, err
	}
	text, err := manifest.YAML(script)
	shown := map[string]any{"yaml": string(text)}
	// The Script is worth showing though it has no parent, or that is gone.
	if comparison, err := s.client.Compare(r.Context(), a, r.FormValue("from"), ref.Name); err != nil {
		shown["uncompared"] = err.Error()
	} else {
		shown["comparison"] = comparison
	}
	return shown, err
}

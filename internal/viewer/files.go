package viewer

import (
	"io"
	"mime"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
)

// inert is the policy of what a Run has stored, should a browser show it after all.
const inert = "sandbox; default-src 'none'; frame-ancestors 'none'"

// offered leaves out the Run's own file, which a state folder keeps beside the artifacts, and the trace's pieces.
func offered(name string) bool {
	return strings.HasPrefix(name, protocol.FilesFolder) || strings.HasPrefix(name, "waiting/") ||
		slices.Contains([]string{protocol.OutputFile, protocol.LastPictureFile, trace.EventsFile, trace.PicturesFile}, name)
}

func (s *Server) listFiles(r *http.Request) (any, error) {
	run, err := s.run(r)
	if err != nil {
		return nil, err
	}
	listed, err := s.client.Artifacts(run).List(r.Context())
	sizes := map[string]int64{}
	for _, artifact := range listed {
		if offered(artifact.Name) {
			sizes[artifact.Name] = artifact.Size
		}
	}
	return sizes, err
}

// serveFile sends an artifact, or its first most bytes, to be saved. A site chose its name and its content.
func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	if !offered(name) {
		http.NotFound(w, r)
		return
	}
	most, err := strconv.ParseInt(r.FormValue("most"), 10, 64)
	if err != nil {
		most = -1
	}
	run, err := s.run(r)
	if err != nil {
		fail(w, err)
		return
	}
	file, err := s.client.Artifacts(run).Open(r.Context(), name, 0, most)
	if err != nil {
		fail(w, err)
		return
	}
	defer file.Close()
	w.Header().Set("Content-Security-Policy", inert)
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)}))
	if _, err := io.Copy(w, file); err != nil {
		// Otherwise the browser would take a part for the whole.
		panic(http.ErrAbortHandler)
	}
}

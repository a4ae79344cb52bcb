// Package viewer shows Runs in a browser: from a server on loopback, or as one file that holds a Run's page.
package viewer

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"strconv"
	"time"

	"k8s.io/utils/lru"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/sdk"
)

//go:embed assets
var embedded embed.FS

var assets, _ = fs.Sub(embedded, "assets") // The name is well formed.

// Server is the viewer of one Client's Runs.
type Server struct {
	client   *sdk.Client
	listener net.Listener
	token    string
	index    index
	traces   *lru.Cache
}

// Listen takes a port on loopback, or with 0 any free one.
func Listen(client *sdk.Client, port int) (*Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	return &Server{client: client, listener: listener, token: rand.Text(), index: index{client: client}, traces: lru.New(keptTraces)}, nil
}

// URL is the link to a Run's page or, with nil, to the list. Whoever has it may do all that the Client may.
func (s *Server) URL(run *v1alpha1.Run) string {
	base := "http://" + s.listener.Addr().String() + "/" + s.token + "/"
	if run == nil {
		return base
	}
	s.index.add(run)
	return base + "#/runs/" + string(run.UID)
}

// Serve answers until ctx ends, and then frees the port.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler:           s.guard(s.routes()),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// routes are all below the token, so a page names them by relative addresses.
func (s *Server) routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { serveAsset(w, r, "index.html") })
	mux.HandleFunc("GET /assets/{name}", func(w http.ResponseWriter, r *http.Request) { serveAsset(w, r, r.PathValue("name")) })
	mux.HandleFunc("GET /viewer.js", serveScript)
	mux.Handle("GET /api/runs", answer(s.listRuns))
	mux.Handle("GET /api/runs/{uid}", answer(s.showRun))
	mux.Handle("GET /api/runs/{uid}/items", answer(s.listItems))
	mux.Handle("GET /api/runs/{uid}/trace", answer(s.showTrace))
	mux.HandleFunc("GET /api/runs/{uid}/picture", s.servePicture)
	mux.Handle("GET /api/runs/{uid}/files", answer(s.listFiles))
	mux.HandleFunc("GET /api/runs/{uid}/files/{name...}", s.serveFile)
	mux.Handle("GET /api/runs/{uid}/passing", answer(s.lastPassing))
	mux.Handle("GET /api/runs/{uid}/compare/{other}", answer(s.compare))
	mux.Handle("POST /api/runs/{uid}/respond", answer(s.respond))
	mux.Handle("POST /api/runs/{uid}/cancel", answer(s.cancel))
	mux.Handle("GET /api/automations", answer(s.listAutomations))
	mux.Handle("GET /api/automations/{namespace}/{name}", answer(s.showAutomation))
	mux.Handle("GET /api/automations/{namespace}/{name}/revisions/{revision}", answer(s.showRevision))
	mux.HandleFunc("GET /api/runs/{uid}/live", s.live)
	return mux
}

// run returns the Run that the path's uid names, as it is now.
func (s *Server) run(r *http.Request) (*v1alpha1.Run, error) {
	return s.index.find(r.Context(), r.PathValue("uid"))
}

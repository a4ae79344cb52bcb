package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strconv"
	"time"

	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// stallTimeout is how long a download may go without progress, on either side.
const stallTimeout = 30 * time.Second

func (s *Server) listArtifacts(w http.ResponseWriter, r *http.Request, who visitor) error {
	ctx, cancel := context.WithTimeout(r.Context(), callTimeout)
	defer cancel()
	objects, err := s.Bucket.List(ctx, plan.Prefix(who.run))
	if err != nil {
		return refuse(http.StatusBadGateway, "%v", err)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(objects) // The caller has gone.
	return nil
}

func (s *Server) readArtifact(w http.ResponseWriter, r *http.Request, who visitor) error {
	query := r.URL.Query()
	name := query.Get("name")
	if err := protocol.CheckArtifactName(name); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	offset, badOffset := strconv.ParseInt(cmp.Or(query.Get("offset"), "0"), 10, 64)
	length, badLength := strconv.ParseInt(cmp.Or(query.Get("length"), "-1"), 10, 64)
	if badOffset != nil || badLength != nil || offset < 0 {
		return refuse(http.StatusBadRequest, "offset and length must be whole numbers, and offset not negative")
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	stall := time.AfterFunc(stallTimeout, cancel)
	defer stall.Stop()
	body, err := s.Bucket.Read(ctx, plan.Prefix(who.run), name, offset, length)
	if errors.Is(err, fs.ErrNotExist) {
		return refuse(http.StatusNotFound, "Run %s has no artifact %q", who.run.Name, name)
	} else if err != nil {
		return refuse(http.StatusBadGateway, "%v", err)
	}
	defer body.Close()
	// The API server's proxy would rewrite HTML, and serve it as a page of its own.
	w.Header().Set("Content-Type", "application/octet-stream")
	if _, err := io.Copy(paced{w, stall}, body); err != nil {
		// An orderly end would pass for the whole file.
		panic(http.ErrAbortHandler)
	}
	return nil
}

// paced lets a download take as long as it makes progress.
type paced struct {
	to    http.ResponseWriter
	stall *time.Timer
}

func (p paced) Write(data []byte) (int, error) {
	p.stall.Reset(stallTimeout)
	if err := http.NewResponseController(p.to).SetWriteDeadline(time.Now().Add(stallTimeout)); err != nil {
		return 0, err
	}
	return p.to.Write(data)
}

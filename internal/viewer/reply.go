package viewer

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"path"
	"sync"

	"rote.dev/rote/sdk"
)

// badRequest is a fault in what the page sent.
type badRequest struct{ error }

// notFound names what is absent.
type notFound struct{ error }

// answer makes a handler of a function that returns a value for JSON.
func answer(find func(*http.Request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		value, err := find(r)
		if err != nil {
			fail(w, err)
			return
		}
		body, err := json.Marshal(value)
		if err != nil {
			fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body) // The page has gone away.
	})
}

// fail answers with the error as plain text.
func fail(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if _, absent := errors.AsType[notFound](err); absent || errors.Is(err, fs.ErrNotExist) {
		status = http.StatusNotFound
	} else if _, bad := errors.AsType[badRequest](err); bad {
		status = http.StatusBadRequest
	} else if _, refused := errors.AsType[*sdk.InputError](err); refused {
		status = http.StatusConflict
	}
	http.Error(w, err.Error(), status)
}

// assetTypes are stated here because the system's table may call a script plain text, which browsers refuse to run.
var assetTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
}

var joined = sync.OnceValues(func() (string, error) { return bundle(assets, "app.js") })

// serveScript spares the page a round of requests for each level of imports.
func serveScript(w http.ResponseWriter, _ *http.Request) {
	script, err := joined()
	if err != nil {
		fail(w, err)
		return
	}
	w.Header().Set("Content-Type", assetTypes[".js"])
	_, _ = io.WriteString(w, script) // The page has gone away.
}

func serveAsset(w http.ResponseWriter, r *http.Request, name string) {
	body, err := fs.ReadFile(assets, name)
	kind, known := assetTypes[path.Ext(name)]
	if err != nil || !known {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", kind)
	_, _ = w.Write(body) // The page has gone away.
}

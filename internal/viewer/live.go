package viewer

import (
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"rote.dev/rote/internal/live"
)

// live joins the page to a Run's runner. A browser cannot read why a WebSocket was refused, so the reason comes as a message.
func (s *Server) live(w http.ResponseWriter, r *http.Request) {
	page, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	var runner *websocket.Conn
	run, err := s.run(r)
	if err == nil {
		runner, err = s.client.Live(r.Context(), run)
	}
	if err != nil {
		_ = wsjson.Write(r.Context(), page, live.State{Version: live.Version, Health: live.NoStream, Control: live.Free, Trouble: err.Error()})
		_ = page.Close(websocket.StatusTryAgainLater, "")
		return
	}
	_ = live.Relay(r.Context(), page, runner) // The page connects again.
}

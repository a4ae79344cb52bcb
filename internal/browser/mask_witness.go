package browser

import (
	"context"
	"encoding/json"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
)

// witness watches one document for as long as a picture takes. See page/witness.js.
type witness struct {
	world  *world
	object runtime.RemoteObjectID
	// group holds the objects that the page must keep meanwhile.
	group string
}

// testimony is what a witness saw.
type testimony struct {
	Unsure bool `json:"unsure"`
	// Seen is what changed, in each frame that was painted.
	Seen []struct {
		Text   string `json:"text"`
		Edges  edges  `json:"edges"`
		Opaque bool   `json:"opaque"`
		Cover  bool   `json:"cover"`
	} `json:"seen"`
	Followed []track `json:"followed"`
}

// track is everywhere that a node has been.
type track struct {
	Edges edges `json:"edges"`
	// Corner is where a frame's document starts, unless it is scaled or turned.
	Corner  []float64 `json:"corner"`
	Moved   bool      `json:"moved"`
	Gliding bool      `json:"gliding"`
}

func (w *witness) begin(ctx context.Context) error {
	result, err := w.run(ctx, runtime.CallFunctionOnParams{FunctionDeclaration: "() => new rote.Witness()", UniqueContextID: w.world.unique})
	if err == nil {
		w.object = result.ObjectID
	}
	return err
}

func (w *witness) ask(ctx context.Context, method string, args ...*runtime.CallArgument) (*runtime.RemoteObject, error) {
	return w.run(ctx, runtime.CallFunctionOnParams{
		FunctionDeclaration: "function (...args) { return this." + method + "(...args) }", ObjectID: w.object, Arguments: args,
	})
}

func (w *witness) run(ctx context.Context, params runtime.CallFunctionOnParams) (*runtime.RemoteObject, error) {
	params.ObjectGroup, params.AwaitPromise = w.group, new(true)
	result, err := call(ctx, w.world.session, runtime.CallFunctionOn, params)
	if err == nil && result.ExceptionDetails != nil {
		err = thrown(result.ExceptionDetails)
	}
	return result.Result, err
}

func (w *witness) follow(ctx context.Context, nodes []cdp.BackendNodeID) error {
	args := make([]*runtime.CallArgument, len(nodes))
	err := together(len(nodes), func(i int) error {
		resolved, err := call(ctx, w.world.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: nodes[i], ExecutionContextID: w.world.id, ObjectGroup: w.group})
		if err == nil {
			args[i] = &runtime.CallArgument{ObjectID: resolved.Object.ObjectID}
		}
		return err
	})
	if err == nil {
		_, err = w.ask(ctx, "follow", args...)
	}
	return err
}

func (w *witness) end(ctx context.Context) (told testimony, err error) {
	result, err := w.ask(ctx, "end")
	var text string
	if err == nil {
		err = json.Unmarshal(result.Value, &text)
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), &told)
	}
	return told, err
}

// dismiss stops a witness, whether or not it has been heard.
func (w *witness) dismiss() {
	if w.object != "" {
		send(w.world.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{FunctionDeclaration: "function () { this.until = 0 }", ObjectID: w.object})
		send(w.world.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: w.group})
	}
}

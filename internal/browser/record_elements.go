package browser

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"rote.dev/rote/api/v1alpha1"
)

// recordBinding is the function through which record.js speaks. Chrome puts it in Rote's world alone.
const recordBinding = "roteRecord"

type recordedFrame struct {
	id     cdp.FrameID
	parent *recordedFrame
	world  *world
	// owner finds the frame's iframe in its parent, as last seen.
	owner *v1alpha1.Target
}

// told is a message from record.js.
type told struct {
	v1alpha1.Step
	Kind     SeenKind `json:"kind"`
	Named    *named   `json:"named"`
	ToNamed  *named   `json:"toNamed"`
	Password bool     `json:"password"`
}

// named is how an element could be named at the moment of an event, and which of those ways found it.
type named struct {
	ID    string `json:"id"`
	Ways  ways   `json:"ways"`
	Finds []struct {
		Own   v1alpha1.Locator `json:"own"`
		Scope v1alpha1.Locator `json:"scope"`
		Nth   *int32           `json:"nth"`
	} `json:"finds"`
}

// target returns the most stable target that found the element alone, or else among others, or else nil.
func (n *named) target() *v1alpha1.Target {
	var fallback *v1alpha1.Target
	for _, c := range n.Ways.rank(nil) {
		var scope v1alpha1.Locator
		if len(c.literal.Within) > 0 {
			scope = c.literal.Within[0]
		}
		for _, found := range n.Finds {
			if found.Own != c.literal.Locator || found.Scope != scope {
				continue
			}
			if found.Nth == nil {
				return &c.literal
			}
			if fallback == nil {
				fallback = new(c.literal)
				fallback.Nth = found.Nth
			}
		}
	}
	return fallback
}

func (r *recorder) frame(id, parent cdp.FrameID) *recordedFrame {
	if r.frames[id] == nil {
		r.frames[id] = &recordedFrame{id: id}
	}
	if parent != "" {
		r.frames[id].parent = r.frame(parent, "")
	}
	return r.frames[id]
}

func (r *recorder) handleFrames(ctx context.Context, t *recordedTab, e event) {
	on(e, page.FrameAttached, func(a *page.EventFrameAttached) { r.frame(a.FrameID, a.ParentFrameID) })
	on(e, target.AttachedToTarget, func(a *target.EventAttachedToTarget) {
		r.frame(cdp.FrameID(a.TargetInfo.TargetID), a.TargetInfo.ParentFrameID)
	})
	on(e, runtime.ExecutionContextCreated, func(created *runtime.EventExecutionContextCreated) {
		var about struct {
			FrameID cdp.FrameID `json:"frameId"`
		}
		if c := created.Context; c.Name == worldName && json.Unmarshal(c.AuxData, &about) == nil {
			f := r.frame(about.FrameID, "")
			// A new process counts its contexts from the start.
			if stale := r.frameOf(e.session, c.ID); stale != nil {
				stale.world = nil
			}
			f.world = &world{session: e.session, id: c.ID, unique: c.UniqueID}
		}
	})
	on(e, page.FileChooserOpened, func(opened *page.EventFileChooserOpened) {
		if w := r.frame(opened.FrameID, "").world; w != nil {
			_ = w.callOn(ctx, opened.BackendNodeID, "watchChooser", nil) // A page that has gone takes no file.
		}
	})
	on(e, runtime.BindingCalled, func(called *runtime.EventBindingCalled) {
		var message told
		if f := r.frameOf(e.session, called.ExecutionContextID); f != nil && json.Unmarshal([]byte(called.Payload), &message) == nil {
			r.hear(ctx, t, f, &message)
		}
	})
}

func (r *recorder) frameOf(s *session, id runtime.ExecutionContextID) *recordedFrame {
	for _, f := range r.frames {
		if f.world != nil && f.world.session == s && f.world.id == id {
			return f
		}
	}
	return nil
}

func (r *recorder) hear(ctx context.Context, t *recordedTab, f *recordedFrame, message *told) {
	switch message.Kind {
	case "finish":
		r.finished = true
	case SeenPageMoved:
		r.see(Seen{Kind: SeenPageMoved, Tab: t.number, Element: historyElement})
	case "enter":
		f.nameOwners(ctx)
	case "asserting":
		// The bar is in the top page, and the element may be in any frame.
		mode, _ := json.Marshal(message.Value) // A string always encodes.
		for _, other := range r.frames {
			if w := other.world; w != nil && other != f {
				send(w.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
					FunctionDeclaration: "(mode) => rote.setAsserting(mode)", UniqueContextID: w.unique, Arguments: []*runtime.CallArgument{{Value: mode}},
				})
			}
		}
	default:
		t.actedAt, t.opening = time.Now(), false
		seen := Seen{Kind: message.Kind, Tab: t.number, Step: message.Step, Password: message.Password}
		if message.Named != nil {
			seen.Element, seen.Step.Target = message.Named.ID, f.around(ctx, message.Named.target())
			seen.Unnamed = seen.Step.Target == nil
		}
		if message.ToNamed != nil {
			seen.Step.To = f.around(ctx, message.ToNamed.target())
			seen.Unnamed = seen.Unnamed || seen.Step.To == nil
		}
		r.see(seen)
	}
}

// around puts the frames of the document around a target within it.
func (f *recordedFrame) around(ctx context.Context, inner *v1alpha1.Target) *v1alpha1.Target {
	for ; inner != nil && f.parent != nil; f = f.parent {
		if f.owner == nil {
			f.nameOwners(ctx)
		}
		if f.owner == nil {
			return nil
		}
		if inner.Within = slices.Concat(f.owner.Within, []v1alpha1.Locator{f.owner.Locator}, inner.Within); len(inner.Within) > maxWithin {
			return nil
		}
	}
	return inner
}

// nameOwners names the iframes that hold the document. One that has gone keeps the name that it had.
func (f *recordedFrame) nameOwners(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, patienceOfRecorder)
	defer cancel()
	for ; f.parent != nil && f.parent.world != nil; f = f.parent {
		w := f.parent.world
		owner, err := call(ctx, w.session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: f.id})
		if err != nil {
			continue
		}
		var n named
		if w.callOn(ctx, owner.BackendNodeID, "nameNow", &n) == nil && len(n.Finds) > 0 {
			f.owner = n.target()
		}
	}
}

// callOn runs a function of record.js on an element that Chrome has named.
func (w *world) callOn(ctx context.Context, element cdp.BackendNodeID, function string, out any) error {
	ctx, cancel := context.WithTimeout(ctx, patienceOfRecorder)
	defer cancel()
	node, err := call(ctx, w.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: element, ExecutionContextID: w.id})
	if err != nil {
		return err
	}
	answer, err := call(ctx, w.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: "function () { return rote." + function + "(this) }", ObjectID: node.Object.ObjectID, ReturnByValue: new(true),
	})
	if err != nil || out == nil {
		return err
	}
	return json.Unmarshal(answer.Result.Value, out)
}

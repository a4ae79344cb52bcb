package sdk

import (
	"context"
	"time"

	"rote.dev/rote/internal/model"
	"rote.dev/rote/internal/origin"
)

// Finding is the result of checking one thing that Runs need.
type Finding struct {
	Subject string
	// Detail says what was found, if Err is nil.
	Detail string
	// Err gives the cause and the cure.
	Err error
	// Skipped says that the check could not be made, and Detail why.
	Skipped bool
}

// Doctor starts Chrome, writes to the state folder and, if the environment names a model, makes one tiny call to it.
// On a cluster it checks the installation instead, as far as the caller has the right to.
func (c *Client) Doctor(ctx context.Context) []Finding {
	if on, ok := c.backend.(*cluster); ok {
		return on.doctor(ctx)
	}
	chrome := c.chrome.start()
	folder := Finding{Subject: "State", Detail: c.state.Path(""), Err: c.state.open(ctx)}
	if folder.Err == nil {
		folder.Err = c.state.Check(ctx)
	}
	llm := c.checkModel(ctx)
	browser := Finding{Subject: "Chrome"}
	if started, err := chrome.wait(ctx); err != nil {
		browser.Err = err
	} else {
		browser.Detail = started.Version()
	}
	return []Finding{browser, folder, llm}
}

func (c *Client) checkModel(ctx context.Context) Finding {
	const patience = time.Minute
	m, err := model.FromEnv(c.getenv)
	if m == nil {
		return Finding{Subject: "Model", Err: err, Detail: "none, so Scripts replay but prompts cannot be explored; set ROTE_MODEL to provider/name for that"}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return Finding{Subject: "Model", Detail: m.Provider + "/" + m.Name + " answers at " + origin.Of(m.BaseURL), Err: model.Check(ctx, m)}
}

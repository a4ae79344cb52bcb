package runner

import (
	"time"

	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/trace"
)

// WithStages has the trace begin with what came before Run, such as the pod's start and the claim.
func WithStages(stages ...trace.Lifecycle) Option {
	return func(a *attempt) { a.stages = append(a.stages, stages...) }
}

// traceStart records what was asked for, and by whom.
func (a *attempt) traceStart() {
	work := a.work
	start := trace.Start{
		Run: work.Run, Mode: work.Mode, Call: work.Call, URL: work.URL, Prompt: work.Prompt, Tasks: work.Tasks,
		Inputs: work.Inputs, DryRun: work.DryRun,
	}
	for _, value := range work.Secrets {
		start.Secrets = append(start.Secrets, value.Name)
	}
	for _, file := range work.Files {
		start.Files = append(start.Files, file.Input)
	}
	if work.Script != nil {
		start.Script = script.Digest(work.Script)
	}
	a.folder.trace.Begin(start)
	for _, stage := range a.stages {
		a.folder.trace.Add(trace.KindLifecycle, "", stage)
	}
}

// traceStage records a stage that has just ended.
func (a *attempt) traceStage(name string, began time.Time, detail string, err error) {
	stage := trace.Stage(name, began, time.Now(), detail)
	if err != nil {
		stage.Error = err.Error()
	}
	a.folder.trace.Add(trace.KindLifecycle, "", stage)
}

// traceChrome records the start of Chrome, which may have been long before the attempt asked for it.
func (a *attempt) traceChrome(asked time.Time, chrome *browser.Chrome, err error) {
	if err != nil {
		a.traceStage(trace.StageChrome, asked, "", err)
		return
	}
	launched, ready := chrome.Started()
	a.folder.trace.Add(trace.KindLifecycle, "", trace.Stage(trace.StageChrome, launched, ready, chrome.Version()))
}

func (a *attempt) traceEnd() {
	end := trace.End{Outcome: a.result.Outcome, Usage: a.result.Usage}
	if failure := a.result.Failure; failure != nil {
		end.Failure = &trace.Failure{Reason: failure.Reason, Message: failure.Message}
	}
	a.folder.trace.Add(trace.KindEnd, "", end)
}

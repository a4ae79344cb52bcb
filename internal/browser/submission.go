package browser

import (
	"net/http"

	"github.com/chromedp/cdproto/network"
)

// Submission is what a tab has sent to the allowed sites since WatchSubmission: pages asked for, and requests other than GET.
type Submission struct {
	Sent, Answered int
	// Broken says that one got no answer, or one that tells of an outage.
	Broken bool
}

type submission struct {
	Submission
	open map[network.RequestID]bool
}

// WatchSubmission starts a Submission afresh.
func (t *Tab) WatchSubmission() {
	t.browser.update(func() { t.submission = &submission{open: map[network.RequestID]bool{}} })
}

// Submission tells how the site has answered since WatchSubmission.
func (t *Tab) Submission() Submission {
	return read(t.browser, func() Submission {
		s := t.submission.Submission
		s.Broken = s.Broken || t.outage() != nil
		return s
	})
}

func (t *Tab) handleSubmission(e event) {
	s := t.submission
	if s == nil {
		return
	}
	on(e, network.RequestWillBeSent, func(r *network.EventRequestWillBeSent) {
		submits := r.Type == network.ResourceTypeDocument || r.Request.Method != http.MethodGet && r.Type != network.ResourceTypePing
		if submits && !s.open[r.RequestID] && t.browser.settings.Allowed.Allows(r.Request.URL) {
			s.open[r.RequestID] = true
			s.Sent++
		}
	})
	on(e, network.ResponseReceived, func(r *network.EventResponseReceived) {
		if s.open[r.RequestID] {
			delete(s.open, r.RequestID)
			s.Answered++
			s.Broken = s.Broken || r.Response.Status >= http.StatusInternalServerError || r.Response.Status == http.StatusTooManyRequests
		}
	})
	on(e, network.LoadingFailed, func(r *network.EventLoadingFailed) {
		s.Broken = s.Broken || s.open[r.RequestID] && !r.Canceled
	})
}

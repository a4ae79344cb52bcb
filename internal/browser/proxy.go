package browser

import (
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/target"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
)

// browserContext gives the Browser its own proxy, whatever the other Browsers of its Chrome have.
func (s *Settings) browserContext() target.CreateBrowserContextParams {
	if s.Proxy == nil {
		return target.CreateBrowserContextParams{}
	}
	// Unless told otherwise, Chrome goes round a proxy for loopback. A later rule overrides an earlier one.
	bypass := append([]string{"<-loopback>"}, s.Proxy.Bypass...)
	return target.CreateBrowserContextParams{ProxyServer: s.Proxy.Server, ProxyBypassList: strings.Join(bypass, ",")}
}

// authenticate answers a challenge. Only the proxy gets the credentials, and only once for each request.
func (t *Tab) authenticate(s *session, asked *fetch.EventAuthRequired) {
	b, proxy, challenge := t.browser, t.browser.settings.Proxy, asked.AuthChallenge
	answer := &fetch.AuthChallengeResponse{Response: fetch.AuthChallengeResponseResponseCancelAuth}
	switch {
	case proxy == nil || challenge.Source != fetch.AuthChallengeSourceProxy || origin.Of(challenge.Origin) != proxy.Server:
	case proxy.Credentials != nil && !b.challenged[asked.RequestID]:
		b.challenged[asked.RequestID] = true
		answer = &fetch.AuthChallengeResponse{
			Response: fetch.AuthChallengeResponseResponseProvideCredentials, Username: proxy.Credentials.Username.Text, Password: proxy.Credentials.Password.Text,
		}
	case asked.FrameID != t.main.id && !b.settings.Allowed.Allows(asked.Request.URL):
		// A proxy may turn an advert's frame away, and the flow does not need it.
	case proxy.Credentials == nil:
		b.raise(v1alpha1.ReasonProxyRefused, "the proxy %s asks for credentials; name a Secret with the keys username and password in spec.browser.proxy.credentialsSecretRef", proxy.Server)
	default:
		b.raise(v1alpha1.ReasonProxyRefused, "the proxy %s refused the credentials; correct the keys username and password of Secret %q", proxy.Server, proxy.Credentials.Secret)
	}
	send(s, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{RequestID: asked.RequestID, AuthChallengeResponse: answer})
}

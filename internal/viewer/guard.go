package viewer

import (
	"crypto/subtle"
	"net"
	"net/http"
	"strings"
)

// policy lets the page load its own files and nothing else. Trusted Types make the browser refuse any string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// guard lets through the viewer's own page, and programs that were given its link.
//
// The token is in the path. A cookie would also go to every other port of the host, where the automated sites may be.
func (s *Server) guard(next http.Handler) http.Handler {
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	next = http.StripPrefix("/"+s.token, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cache-Control", "no-store")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")

		token, _, below := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case !isLoopback(r.Host, port):
			http.Error(w, "The viewer answers only at 127.0.0.1:"+port+" and localhost:"+port+".", http.StatusForbidden)
		case !below || subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
			http.Error(w, "This link is not, or no longer, the viewer's. Open the one that rote view printed.", http.StatusForbidden)
		case fromElsewhere(r) && (r.Method != http.MethodGet || r.URL.Path != "/"+s.token+"/"):
			http.Error(w, "Other sites cannot call the viewer.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isLoopback refuses a site's own name that has been pointed at this machine. Browsers leave port 80 out.
func isLoopback(host, port string) bool {
	name, asked, found := strings.Cut(host, ":")
	if !found {
		asked = "80"
	}
	return asked == port && (name == "127.0.0.1" || name == "localhost")
}

// fromElsewhere reports whether a browser asks on behalf of another origin, be it only another port.
func fromElsewhere(r *http.Request) bool {
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	return origin != "" && origin != "http://"+r.Host || site != "" && site != "same-origin" && site != "none"
}

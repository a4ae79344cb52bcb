package webhook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var keys = [][]byte{bytes.Repeat([]byte("new"), 8), bytes.Repeat([]byte("old"), 8)}

// ended returns a Run that has stored this output and so many files.
func ended(t *testing.T, output string, files int) (*blob.Folder, *v1alpha1.Run) {
	store, run := must(blob.NewFolder(t.TempDir())), &v1alpha1.Run{}
	run.Namespace, run.Name, run.UID, run.Spec.AutomationRef.Name = "shop", "may", "uid", "invoices"
	put := func(name, text string) {
		must(0, store.Put(t.Context(), plan.Prefix(run)+name, strings.NewReader(text), int64(len(text))))
	}
	put(protocol.OutputFile, output)
	result := protocol.Result{Output: []byte(output)}
	for i := range files {
		result.Files = append(result.Files, v1alpha1.File{Name: fmt.Sprint(i, ".pdf"), SHA256: strings.Repeat("a", 64)})
		put(protocol.FilesFolder+result.Files[i].Name, "")
	}
	plan.Conclude(run, result, store.URL, time.Now())
	plan.Announce(run, time.Now())
	return store, run
}

func send(t *testing.T, store Store, reach Reach, url string, run *v1alpha1.Run, last bool) plan.Try {
	return NewSender(store, reach).Send(t.Context(), plan.Receiver{URL: url, Keys: keys}, run, plan.NextDelivery(run), last)
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// received returns the payload of a try, once the scheme's own library has checked it with each key.
func received(t *testing.T, store Store, run *v1alpha1.Run, last bool) Data {
	payloads := make(chan Payload, 1)
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		for _, key := range keys {
			verifier := must(standard.NewWebhookRaw(key))
			if err := verifier.Verify(body, r.Header); err != nil || verifier.Verify(append(body, ' '), r.Header) == nil {
				t.Errorf("the signature fails, or passes for another body: %v", err)
			}
		}
		var payload Payload
		must(0, json.Unmarshal(body, &payload))
		payloads <- payload
	})
	if try := send(t, store, OwnNetwork(), url, run, last); try.Problem != "" {
		t.Fatal(try.Problem)
	}
	return (<-payloads).Data
}

func TestTheOutputIsWholeUpToItsLimit(t *testing.T) {
	for _, size := range []int{10, MaxOutput, MaxOutput + 1} {
		output := `"` + strings.Repeat("x", size-2) + `"`
		store, run := ended(t, output, 0)
		data, fits := received(t, store, run, false), size <= MaxOutput
		if (string(data.Output) == output) != fits || (data.Omitted == nil) != fits || !strings.HasSuffix(data.OutputURL, "/uid/output.json") {
			t.Errorf("of %d bytes, got %d at %s, and %q", size, len(data.Output), data.OutputURL, data.Omitted)
		}
	}
}

func TestFilesPastThoseOfTheStatusAreListed(t *testing.T) {
	const count = protocol.MaxListedFiles + 3
	store, run := ended(t, "{}", count)
	if files := received(t, store, run, false).Files; len(files) != count || files[count-1].URL == "" {
		t.Errorf("got %d files", len(files))
	}
}

func TestAStoreThatIsDownDelaysAnEventButDoesNotLoseIt(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "key")
	down := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	store := must(blob.NewS3(t.Context(), blob.S3Options{Bucket: "s3://artifacts", Endpoint: down}))
	_, run := ended(t, `{"total":1}`, 0)
	if try := send(t, store, OwnNetwork(), down, run, false); try.Final || !strings.Contains(try.Problem, "payload could not be made") {
		t.Errorf("got %+v", try)
	}
	if data := received(t, store, run, true); string(data.Output) != `{"total":1}` || len(data.Omitted) != 1 {
		t.Errorf("got %+v", data)
	}
}

func TestAnswersAreJudgedAndNeverQuoted(t *testing.T) {
	const said = "what-the-receiver-said"
	store, run := ended(t, "{}", 0)
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	for answer, want := range map[string]plan.Try{
		"HTTP/1.1 204 " + said:                                  {},
		"HTTP/1.1 500 " + said:                                  {Problem: "500 Internal Server Error"},
		"HTTP/1.1 410 " + said:                                  {Problem: "410 Gone", Final: true},
		"HTTP/1.1 429 x\r\nRetry-After: 120":                    {Problem: "429", RetryAfter: 2 * time.Minute},
		"HTTP/1.1 503 x\r\nRetry-After: " + said:                {Problem: "503"},
		"HTTP/1.1 307 x\r\nLocation: " + elsewhere + "/" + said: {Problem: "redirects are not followed"},
		said: {Problem: "broke off"},
	} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			must(io.ReadAll(r.Body))
			conn, _, err := http.NewResponseController(w).Hijack()
			defer must(conn, err).Close()
			fmt.Fprint(conn, answer+"\r\n\r\n"+said)
		})
		got := send(t, store, OwnNetwork(), url, run, false)
		if (got.Problem == "") != (want.Problem == "") || !strings.Contains(got.Problem, want.Problem) || strings.Contains(got.Problem, said) || got.Final != want.Final || got.RetryAfter != want.RetryAfter {
			t.Errorf("%q: got %+v, want %+v", answer, got, want)
		}
	}
}

func TestRetryAfterReadsDatesAndHugeNumbers(t *testing.T) {
	now := time.Date(2026, 12, 1, 6, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"Tue, 01 Dec 2026 06:05:00 GMT": 5 * time.Minute, "Tue, 01 Dec 2026 05:00:00 GMT": 0, "-5": 0, "99999999999999999999": (1<<32 - 1) * time.Second,
	} {
		if got := retryAfter(header, now); got != want {
			t.Errorf("%q: got %s, want %s", header, got, want)
		}
	}
}

func TestTheDialerChecksTheAddressBehindAName(t *testing.T) {
	store, run := ended(t, "{}", 0)
	var calls atomic.Int32
	url := serve(t, func(http.ResponseWriter, *http.Request) { calls.Add(1) })
	for _, url := range []string{url, strings.Replace(url, "127.0.0.1", "localhost", 1), strings.Replace(url, "127.0.0.1", "[::ffff:127.0.0.1]", 1)} {
		if try := send(t, store, Reach{}, url, run, false); !try.Final || !strings.Contains(try.Problem, "loopback") || calls.Load() != 0 {
			t.Errorf("%s: got %+v", url, try)
		}
		if try := send(t, store, must(ParseReach([]string{"127.0.0.1"}, nil)), url, run, false); try.Problem != "" || calls.Swap(0) != 1 {
			t.Errorf("%s, allowed: got %+v", url, try)
		}
	}
}

func TestAnUntrustedCertificateGetsNothing(t *testing.T) {
	store, run := ended(t, "{}", 0)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it got the event") }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	if try := send(t, store, OwnNetwork(), server.URL, run, false); !strings.Contains(try.Problem, "certificate") {
		t.Errorf("got %+v", try)
	}
}

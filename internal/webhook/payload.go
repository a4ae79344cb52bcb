package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

const (
	// Version is that of the payload. Fields are added without a change of it.
	Version = 1
	// MaxOutput is the largest output that a payload holds. A larger one is only linked.
	MaxOutput = 4 << 20
	// MaxFiles is the most files that a payload lists.
	MaxFiles = 1000
	// LinkLifetime is how long the links of one try work.
	LinkLifetime = time.Hour

	largeOutput  = 64 << 10
	storeTimeout = 15 * time.Second
)

// Payload is the body of a message.
type Payload struct {
	Version   int         `json:"version"`
	Type      string      `json:"type"`
	Timestamp metav1.Time `json:"timestamp"`
	Data      Data        `json:"data"`
}

// Data is the Run as of the event.
type Data struct {
	Namespace      string               `json:"namespace"`
	Automation     string               `json:"automation"`
	Run            string               `json:"run"`
	UID            string               `json:"uid"`
	Item           string               `json:"item,omitempty"`
	Items          *v1alpha1.ItemCounts `json:"items,omitempty"`
	TableURL       string               `json:"tableURL,omitempty"`
	DryRun         bool                 `json:"dryRun,omitempty"`
	Phase          v1alpha1.Phase       `json:"phase"`
	Reason         v1alpha1.Reason      `json:"reason,omitempty"`
	Message        string               `json:"message,omitempty"`
	Outcome        string               `json:"outcome,omitempty"`
	Waiting        *v1alpha1.Waiting    `json:"waiting,omitempty"`
	Mode           v1alpha1.Mode        `json:"mode,omitempty"`
	Script         *v1alpha1.ScriptRef  `json:"script,omitempty"`
	StartTime      *metav1.Time         `json:"startTime,omitempty"`
	CompletionTime *metav1.Time         `json:"completionTime,omitempty"`
	Usage          *v1alpha1.Usage      `json:"usage,omitempty"`
	Recoveries     *v1alpha1.Recoveries `json:"recoveries,omitempty"`
	Output         json.RawMessage      `json:"output,omitempty"`
	OutputURL      string               `json:"outputURL,omitempty"`
	Files          []File               `json:"files"`
	LinksExpire    *metav1.Time         `json:"linksExpire,omitempty"`
	// Omitted says, in sentences, what the payload lacks.
	Omitted []string `json:"omitted,omitempty"`
}

// File is one download. Only those that the Run's status lists have a checksum.
type File struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256,omitempty"`
	URL    string `json:"url,omitempty"`
}

// presigner is a Store whose links expire. Any other links by its own addresses.
type presigner interface {
	PresignGet(ctx context.Context, key string, lifetime time.Duration) (string, error)
}

// draft is a payload in the making.
type draft struct {
	*Sender
	Data
	prefix string
	// release gives back the room that the output takes.
	release func()
}

// payload returns the body of one try. Call release once it is sent, even after an error.
func (s *Sender) payload(ctx context.Context, run *v1alpha1.Run, event *v1alpha1.Delivery, last bool) (body []byte, release func(), err error) {
	d := &draft{Sender: s, prefix: plan.Prefix(run), release: func() {}, Data: Data{
		Namespace: run.Namespace, Automation: run.Spec.AutomationRef.Name, Run: run.Name, UID: string(run.UID),
		DryRun: run.Spec.DryRun, StartTime: run.Status.StartTime, Files: []File{}, Item: plan.ItemName(run), Items: run.Status.Items,
	}}
	release = func() { d.release() }
	if event.Waiting != nil {
		err = d.addQuestion(ctx, run, event.Waiting)
	} else {
		err = d.addEnd(ctx, run)
	}
	if err != nil && !last {
		return nil, release, err
	} else if err != nil {
		d.omit("The artifacts could not be read, so the output or links may be missing.")
	}
	body, err = json.Marshal(Payload{Version: Version, Type: event.Type, Timestamp: event.Time, Data: d.Data})
	return body, release, err
}

func (d *draft) omit(format string, args ...any) {
	d.Omitted = append(d.Omitted, fmt.Sprintf(format, args...))
}

func (d *draft) addQuestion(ctx context.Context, run *v1alpha1.Run, question *v1alpha1.Waiting) (err error) {
	// The Run may have moved on since.
	var then v1alpha1.Run
	plan.Await(&then, question.DeepCopy(), time.Time{})
	d.Phase, d.Reason, d.Message, d.Waiting = then.Status.Phase, then.Status.Reason, then.Status.Message, then.Status.Waiting
	d.Waiting.Screenshot = ""
	if name, ok := strings.CutPrefix(question.Screenshot, d.store.URL(d.prefix)); ok && plan.ArtifactsExpired(run) == "" {
		d.Waiting.Screenshot, err = d.link(ctx, name)
	}
	return err
}

func (d *draft) addEnd(ctx context.Context, run *v1alpha1.Run) error {
	status := &run.Status
	d.Phase, d.Reason, d.Message, d.Outcome = status.Phase, status.Reason, status.Message, status.Outcome
	d.Mode, d.Script, d.CompletionTime, d.Usage, d.Recoveries = status.Mode, status.Script, status.CompletionTime, status.Usage, status.Recoveries
	if status.Output != nil {
		d.Output = status.Output.Raw
	}
	for _, file := range status.Files {
		d.Files = append(d.Files, File{Name: file.Name, Size: file.Size, SHA256: file.SHA256})
	}
	stored := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionArtifactsStored)
	switch {
	case status.Artifacts == "" || stored == nil:
		return nil
	case plan.ArtifactsExpired(run) != "":
		d.omit("The artifacts have expired, so there are no links, and no output above %d KiB.", protocol.MaxInlineOutput>>10)
		return nil
	case status.Items != nil:
		var err error
		d.TableURL, err = d.link(ctx, plan.TableFile)
		return err
	case stored.Status != metav1.ConditionTrue:
		// What is in output.json may be an earlier attempt's.
		d.omit("The artifacts were not all stored, so a link may lead nowhere, and there is no output above %d KiB.", protocol.MaxInlineOutput>>10)
		return d.addLinks(ctx)
	}
	return errors.Join(d.addUnlisted(ctx), d.addLinks(ctx), d.addOutput(ctx))
}

// addUnlisted adds the files for which the status had no room.
func (d *draft) addUnlisted(ctx context.Context) error {
	if len(d.Files) < protocol.MaxListedFiles {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	objects, err := d.store.List(ctx, d.prefix+protocol.FilesFolder)
	listed := d.Files
	for _, object := range objects {
		if len(d.Files) < MaxFiles && !slices.ContainsFunc(listed, func(f File) bool { return f.Name == object.Name }) {
			d.Files = append(d.Files, File{Name: object.Name, Size: object.Size})
		}
	}
	if len(objects) > MaxFiles {
		d.omit("Only %d of the %d files are listed.", MaxFiles, len(objects))
	}
	return err
}

func (d *draft) addLinks(ctx context.Context) (err error) {
	for i := 0; i < len(d.Files) && err == nil; i++ {
		d.Files[i].URL, err = d.link(ctx, protocol.FilesFolder+d.Files[i].Name)
	}
	return err
}

func (d *draft) link(ctx context.Context, name string) (string, error) {
	store, expires := d.store.(presigner)
	if !expires {
		return d.store.URL(d.prefix + name), nil
	}
	if d.LinksExpire == nil {
		d.LinksExpire = new(metav1.NewTime(time.Now().Add(LinkLifetime)))
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return store.PresignGet(ctx, d.prefix+name, LinkLifetime)
}

// addOutput prefers output.json to the copy in the status, whose long numbers the API server rounds.
func (d *draft) addOutput(ctx context.Context) error {
	key := d.prefix + protocol.OutputFile
	size, err := d.store.Size(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if d.OutputURL, err = d.link(ctx, protocol.OutputFile); err != nil {
		return err
	}
	if size > MaxOutput {
		d.omit("The output exceeds %d MiB, so it is only at outputURL.", MaxOutput>>20)
		return nil
	}
	if size > largeOutput {
		if d.release, err = d.hold(ctx, d.Namespace, size); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	body, err := d.store.Get(ctx, key)
	if err != nil {
		return err
	}
	defer body.Close()
	output := make([]byte, size)
	if _, err := io.ReadFull(body, output); err != nil {
		return fmt.Errorf("reading %s: %w", d.store.URL(key), err)
	}
	if json.Valid(output) {
		d.Output = output
	} else {
		d.omit("%s is not JSON.", protocol.OutputFile)
	}
	return nil
}

package sdk

import (
	"context"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/recording"
	"rote.dev/rote/internal/recording/capture"
)

// recordingName stands where an imported recording has its file's name.
const recordingName = "recording"

// RecordOptions are the choices for Record.
type RecordOptions struct {
	ImportOptions
	// Recorded, if set, is told of each new action, and of nothing that was typed. It must not block.
	Recorded func(v1alpha1.Action)
}

// Record opens an address in a Chrome window, and compiles what the person does there. It returns when they
// finish or close the window, or when ctx ends; each of those keeps the recording.
func Record(ctx context.Context, address string, options RecordOptions) (*Imported, error) {
	if err := checkRecordable(address, options.ImportOptions); err != nil {
		return nil, err
	}
	ctx, finish := context.WithCancel(ctx)
	defer finish()
	var c capture.Capture
	err := browser.Record(ctx, address, func(seen browser.Seen) {
		if c.Add(seen) && options.Recorded != nil {
			options.Recorded(seen.Step.Action)
		}
		if c.Full() {
			finish()
		}
	})
	if err != nil {
		return nil, err
	}
	var warnings []recording.Note
	if c.Full() {
		warnings = append(warnings, recording.Note{Text: "it ended because a Script has room for no more steps; record the rest apart"})
	}
	// The person's work is worth more than a success text that cannot be kept.
	if options.SuccessText != "" {
		if _, err := recording.Compile(c.Flow(recordingName), options.ImportOptions); err != nil {
			options.SuccessText, warnings = "", append(warnings, recording.Note{Text: "the success text is left out: " + err.Error()})
		}
	}
	if options.SuccessText == "" && c.Prove() {
		warnings = append(warnings, recording.Note{Text: "it does not end in an assertion or a download, so the Script ends by checking the page's path. Assert what shows that it worked"})
	}
	imported, err := recording.Compile(c.Flow(recordingName), options.ImportOptions)
	if err != nil {
		return nil, asInputError(err)
	}
	imported.Warnings = append(imported.Warnings, warnings...)
	return imported, nil
}

// checkRecordable finds the faults of the arguments before the person has done any work.
func checkRecordable(address string, options ImportOptions) error {
	if origin.Forbidden(address) {
		return inputErrorf("a recording starts at a whole http or https address that is not link-local, such as https://example.com/")
	}
	_, err := recording.Compile(&recording.Flow{File: recordingName, Steps: []recording.Step{
		{Step: v1alpha1.Step{Action: v1alpha1.ActionGoto, Value: &address}},
		{Step: v1alpha1.Step{Action: v1alpha1.ActionAssert, Expect: &v1alpha1.Expect{URL: new("/")}}},
	}}, options)
	return asInputError(err)
}

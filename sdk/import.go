package sdk

import "rote.dev/rote/internal/recording"

// MaxRecordingBytes is the size of the largest recording that Import takes.
const MaxRecordingBytes = recording.MaxBytes

type (
	// ImportOptions are the choices for Import.
	ImportOptions = recording.Options
	// Imported is a Script and an Automation made from a recording. Its YAML is what Parse takes.
	Imported = recording.Result
)

// Import compiles a recording of Playwright's or Chrome's recorder, without running it. The file's extension
// says which language it is in. A refusal is an *InputError with one line for each fault.
func Import(file string, data []byte, options ImportOptions) (*Imported, error) {
	flow, err := recording.Parse(file, data)
	if err != nil {
		return nil, asInputError(err)
	}
	imported, err := recording.Compile(flow, options)
	return imported, asInputError(err)
}

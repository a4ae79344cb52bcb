package demo

import (
	_ "embed" // for the samples
	"strings"
)

// SampleAddress is where the files in samples/ expect the portal.
const SampleAddress = "http://127.0.0.1:8080"

var (
	//go:embed samples/secret.yaml
	sampleSecret string
	//go:embed samples/prompt.yaml
	samplePrompt string
	//go:embed samples/script.yaml
	sampleScript string
	//go:embed samples/invoices.py
	sampleRecording string
	//go:embed samples/checkout.yaml
	sampleCheckout string
)

// PromptManifests returns the Secret and the Automation "invoices", which a model explores, for a portal at this origin.
func PromptManifests(origin string) string { return withSecret(samplePrompt, origin) }

// ScriptManifests returns the Secret, the sample Script and the Automation "invoices-scripted", which needs no model.
func ScriptManifests(origin string) string { return withSecret(sampleScript, origin) }

// CheckoutManifests returns the Script and the Automation "checkout", which buy from the shop if the total is right.
func CheckoutManifests(origin string) string {
	return strings.ReplaceAll(sampleCheckout, SampleAddress, origin)
}

// RecordingFile is the name of the file that Recording comes from.
const RecordingFile = "invoices.py"

// Recording returns a Playwright recording that signs in and downloads one month's invoice, for a portal at this origin.
func Recording(origin string) string {
	return strings.ReplaceAll(sampleRecording, SampleAddress, origin)
}

func withSecret(manifests, origin string) string {
	return strings.ReplaceAll(sampleSecret+"---\n"+manifests, SampleAddress, origin)
}

package protocol

// PathHealth is the gateway's one call that needs no credentials, so its answer names nothing.
const PathHealth = "/v1/health"

// BucketState is what the manager finds when it writes to its bucket.
type BucketState string

// The states of the bucket.
const (
	BucketUsable     BucketState = "Usable"
	BucketUnwritable BucketState = "Unwritable"
	// BucketOverwrites is a bucket that cannot hold the ledger.
	BucketOverwrites BucketState = "Overwrites"
)

// Health is the answer to PathHealth.
type Health struct {
	Bucket BucketState `json:"bucket"`
}

package config

// Monitoring is the cluster's logs, dashboard and alarms.
type Monitoring struct {
	Section
	DetailedMonitoring bool       `default:"false" update:"fleet-stop"`
	Logs               Logs       `implied:"true" update:"unsupported"`
	Dashboards         Dashboards `implied:"true" update:"supported"`
	Alarms             Switch     `implied:"true" update:"supported"`
}

// Logs says where the nodes' logs go.
type Logs struct {
	Section
	CloudWatch CloudWatchLogs `implied:"true"`
	Rotation   Switch         `implied:"true"`
}

// CloudWatchLogs is the cluster's log group. A RetentionInDays of 0 keeps logs for ever.
type CloudWatchLogs struct {
	Section
	Enabled         bool   `default:"true"`
	RetentionInDays int    `default:"180" oneof:"0 1 3 5 7 14 30 60 90 120 150 180 365 400 545 731 1827 3653" update:"supported"`
	DeletionPolicy  string `default:"Retain" oneof:"Delete Retain" update:"supported"`
}

// Dashboards is the cluster's dashboard.
type Dashboards struct {
	Section
	CloudWatch Switch `implied:"true"`
}

// Switch is a feature that is on unless it is disabled.
type Switch struct {
	Section
	Enabled bool `default:"true"`
}

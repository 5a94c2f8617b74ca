package validate

import (
	"strconv"
	"strings"
)

// databaseAddress does not quote the address, where people put a password by mistake.
func databaseAddress(c *check) {
	database := c.Config.Scheduling.SlurmSettings.Database
	if database == nil || database.URI == "" {
		return
	}
	server := database.URI
	if end := strings.IndexAny(server, "/?#"); end >= 0 {
		server = server[:end]
	}
	// The port follows the user's part and the brackets of an IPv6 address.
	_, port, _ := strings.Cut(server[strings.LastIndexAny(server, "@]")+1:], ":")
	switch number, err := strconv.ParseUint(port, 10, 16); {
	case server == "" || strings.Contains(database.URI, "://"):
		c.fail(database.Path("Uri"), "it must begin with the server's name: write host or host:port, without a scheme or a slash")
	case port != "" && err != nil:
		c.fail(database.Path("Uri"), "the port is not valid: give a number up to 65535")
	case number == 0:
		c.inform(database.Path("Uri"), "Slurm will connect to port 3306: write host:port for another")
	}
}

func oneAccountingSetup(c *check) {
	if settings := &c.Config.Scheduling.SlurmSettings; settings.ExternalSlurmdbd != nil && settings.Database != nil {
		c.fail(settings.ExternalSlurmdbd.Path(), "with Database the head node runs a slurmdbd of its own: remove one of the two")
	}
}

func externalAccountingKey(c *check) {
	if settings := &c.Config.Scheduling.SlurmSettings; settings.ExternalSlurmdbd != nil && settings.MungeKeySecretARN == "" {
		c.fail(settings.Path("MungeKeySecretArn"), "the cluster must share a munge key with the ExternalSlurmdbd: give the secret that holds it")
	}
}

func externalAccountingTraffic(c *check) {
	if external := c.Config.Scheduling.SlurmSettings.ExternalSlurmdbd; external != nil {
		c.warn(external.Path(), "traffic between Slurm and slurmdbd is not encrypted: keep both on a network that you trust")
	}
}

package validate

import (
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"clusterform/internal/check/lookup"
	"clusterform/internal/config"
)

// parameterRegion has no Secrets Manager, so passwords are kept in Parameter Store there.
const parameterRegion = "us-isob-east-1"

func isSecret(text string) bool {
	id, err := arn.Parse(text)
	return err == nil && id.Service == "secretsmanager" && strings.HasPrefix(id.Resource+":", "secret:")
}

// parameterName returns the name in the ARN of a Systems Manager parameter, or "" for any other text.
func parameterName(text string) string {
	id, err := arn.Parse(text)
	name, ok := strings.CutPrefix(id.Resource, "parameter/")
	switch {
	case err != nil || id.Service != "ssm" || !ok:
		return ""
	case strings.Contains(name, "/"):
		return "/" + name
	default:
		return name
	}
}

func passwords(cluster *config.Cluster) (arns []field) {
	if directory := cluster.DirectoryService; directory != nil {
		arns = fieldOf(directory.Section, "PasswordSecretArn", directory.PasswordSecretARN)
	}
	if database := cluster.Scheduling.SlurmSettings.Database; database != nil {
		arns = append(arns, fieldOf(database.Section, "PasswordSecretArn", database.PasswordSecretARN)...)
	}
	return arns
}

func passwordStores(c *check) {
	for _, password := range passwords(c.Config) {
		mayBeParameter := c.Region == "" || c.Region == parameterRegion
		if !isSecret(password.value) && (!mayBeParameter || parameterName(password.value) == "") {
			c.fail(password.path, "nodes read passwords from Secrets Manager, or from Parameter Store in %s only: give the ARN of a secret", parameterRegion)
		}
	}
}

// passwordsExist only warns of a secret that it cannot see, as ParallelCluster does: it is the nodes that read it.
func passwordsExist(p *probe) {
	for _, password := range passwords(p.Config) {
		if isSecret(password.value) {
			p.warnUnlessFound(password.path, p.aws.Secret(password.value))
		} else if name := parameterName(password.value); name != "" && p.Region == parameterRegion {
			if err := p.aws.Parameter(name); errors.Is(err, lookup.ErrMissing) {
				p.found(password.path, err)
			} else {
				p.warnUnlessFound(password.path, err)
			}
		}
	}
}

func mungeKeyStore(c *check) {
	if settings := c.Config.Scheduling.SlurmSettings; settings.MungeKeySecretARN != "" && !isSecret(settings.MungeKeySecretARN) {
		c.fail(settings.Path("MungeKeySecretArn"), "nodes read the key from Secrets Manager: give the ARN of a secret")
	}
}

func mungeKeySize(p *probe) {
	const least, most = 32, 1024
	settings := p.Config.Scheduling.SlurmSettings
	if !isSecret(settings.MungeKeySecretARN) {
		return
	}
	path := settings.Path("MungeKeySecretArn")
	switch size, err := p.aws.DecodedSize(settings.MungeKeySecretARN); {
	case !p.warnUnlessFound(path, err):
	case size == 0:
		p.fail(path, "the secret's text is not Base64: store the key in that form, on one line")
	case size < least || size > most:
		p.fail(path, "the key has %d bytes: store one of %d to %d", size, least, most)
	}
}

package validate

import "clusterform/internal/config"

// repository is a place in S3 that a Lustre file system is linked to.
type repository struct {
	field
	autoImport bool
}

func repositories(cluster *config.Cluster) (all []repository) {
	for _, fs := range lustres(cluster) {
		for _, address := range fieldOf(fs.Section, "ImportPath", fs.ImportPath) {
			all = append(all, repository{address, fs.AutoImportPolicy != ""})
		}
		for _, address := range fieldOf(fs.Section, "ExportPath", fs.ExportPath) {
			all = append(all, repository{field: address})
		}
		for _, link := range fs.DataRepositoryAssociations {
			all = append(all, repository{field{link.DataRepositoryPath, link.Path("DataRepositoryPath")}, link.Given("AutoImportPolicy")})
		}
	}
	return all
}

func lustreImport(c *check) {
	for _, fs := range lustres(c.Config) {
		if fs.ImportPath == "" {
			c.needs(fs, "the file system is not linked to S3: set ImportPath", "ImportedFileChunkSize", "ExportPath", "AutoImportPolicy")
		}
	}
}

func lustreAssociations(c *check) {
	const most = 8
	for _, fs := range lustres(c.Config) {
		count := len(fs.DataRepositoryAssociations)
		if count > 0 {
			c.needs(fs, "it cannot be combined with DataRepositoryAssociations: turn it into an association", "ImportPath", "ExportPath")
		}
		if count > most {
			c.fail(fs.Path("DataRepositoryAssociations"), "%d are too many for one file system: the limit is %d", count, most)
		}
	}
}

func repositoryForms(c *check) {
	for _, address := range repositories(c.Config) {
		if bucket, _ := splitS3(address.value); bucket == "" {
			c.fail(address.path, "this is not an S3 URI: write s3://bucket or s3://bucket/prefix")
		}
	}
}

func repositoriesExist(p *probe) {
	for _, address := range repositories(p.Config) {
		if bucket, _ := splitS3(address.value); bucket != "" {
			_, err := p.aws.BucketRegion(bucket)
			p.found(address.path, err)
		}
	}
}

func autoImportInRegion(p *probe) {
	for _, address := range repositories(p.Config) {
		if bucket, _ := splitS3(address.value); address.autoImport && bucket != "" {
			if region, err := p.aws.BucketRegion(bucket); p.found(address.path, err) && region != p.Region {
				p.fail(address.path, "FSx imports automatically only from a bucket in its own region, and %s is in %s: use one in %s, or remove AutoImportPolicy", bucket, region, p.Region)
			}
		}
	}
}

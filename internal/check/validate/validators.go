package validate

// validator is one of ParallelCluster's, by its name. Its offline part needs only the config, and its online part
// reads the account. Either may be nil.
type validator struct {
	name    string
	offline func(*check)
	online  func(*probe)
}

// validators returns them all, in the order of their findings within a level.
func validators() []validator {
	return []validator{
		{"ClusterNameValidator", clusterName, nil},
		{"NameValidator", slurmNames, nil},
		{"DuplicateNameValidator", duplicateNames, nil},
		{"MaxCountValidator", listLengths, nil},
		{"RegionValidator", knownRegion, nil},
		{"FeatureRegionValidator", storageInRegion, nil},

		{"InstanceTypeValidator", nil, typesExist},
		{"InstanceArchitectureCompatibilityValidator", nil, oneArchitecture},
		{"InstanceTypeAcceleratorManufacturerValidator", nil, acceleratorDrivers},
		{"InstanceTypeMemoryInfoValidator", nil, memoryIsKnown},
		{"SchedulableMemoryValidator", positiveMemory, memoryFitsType},
		{"HeadNodeMemorySizeValidator", nil, headNodeMemory},
		{"ComputeResourceSizeValidator", nodeCounts, nil},
		{"CapacityTypeValidator", blockHasReservation, capacityTypeIsSold},

		{"OsCustomAmiValidator", osHasOfficialImage, nil},
		{"CustomAmiTagValidator", nil, imageRelease},
		{"AmiOsCompatibleValidator", nil, imageOS},
		{"InstanceTypeBaseAMICompatibleValidator", nil, imageFitsType},
		{"InstanceTypeOSCompatibleValidator", osFitsGivenTypes, osFitsReservedTypes},
		{"IntelHpcOsValidator", intelPlatformOS, nil},
		{"IntelHpcArchitectureValidator", nil, intelPlatformArchitecture},

		{"InstancesCPUValidator", nil, sameCPUs},
		{"InstancesAcceleratorsValidator", nil, sameAccelerators},
		{"InstancesNetworkingValidator", mixedTypesInPlacementGroup, sameNetworkCards},
		{"InstancesMemorySchedulingWarningValidator", nil, similarMemory},
		{"InstancesAllocationStrategyValidator", allocationStrategy, nil},

		{"SubnetsValidator", nil, subnetsFitTogether},
		{"QueueSubnetsValidator", repeatedSubnets, oneSubnetPerZone},
		{"SingleInstanceTypeSubnetValidator", severalSubnetsNeedInstances, nil},
		{"MultiNetworkInterfacesInstancesValidator", nil, publicAddressWithSeveralCards},
		{"ElasticIpValidator", nil, elasticIPExists},
		{"HostedZoneValidator", nil, hostedZone},
		{"SecurityGroupsValidator", nil, securityGroupsExist},
		{"MixedSecurityGroupOverwriteValidator", mixedSecurityGroups, nil},
		{"LambdaFunctionsVpcConfigValidator", nil, functionsVPC},

		{"EfaValidator", gdrNeedsEFA, efaOnSingleType},
		{"InstancesEFAValidator", nil, efaOnFlexibleTypes},
		{"EfaMultiAzValidator", nil, efaInOneZone},
		{"EfaPlacementGroupValidator", efaPlacementInOneSubnet, efaPlacementInSeveralSubnets},
		{"EfaSecurityGroupValidator", nil, efaSecurityGroup},

		{"PlacementGroupNamingValidator", placementGroupKeys, placementGroupsExist},
		{"MultiAzPlacementGroupValidator", nil, placementInOneZone},
		{"InstanceTypePlacementGroupValidator", nil, typesCanBePlaced},
		{"PlacementGroupCapacityTypeValidator", blockInPlacementGroup, nil},
		{"PlacementGroupCapacityReservationValidator", nil, placementFitsReservations},

		{"CapacityReservationValidator", reservationHasOneType, reservationFits},
		{"CapacityReservationSizeValidator", nil, reservationSize},
		{"CapacityReservationResourceGroupValidator", nil, reservationGroupFits},
		{"CapacityBlockHealthStatusValidator", nil, ultraserverHealth},
		{"UltraserverCapacityBlockSizeValidator", nil, ultraserverSize},

		{"SharedStorageNameValidator", storageNames, nil},
		{"NumberOfStorageValidator", storageCounts, nil},
		{"DeletionPolicyValidator", deletionPolicies, nil},
		{"SharedStorageEfsSettingsValidator", internalEFSSettings, nil},
		{"KmsKeyIdEncryptedValidator", keyNeedsEncryption, nil},
		{"KmsKeyValidator", nil, kmsKeysExist},
		{"SharedStorageMountDirValidator", reservedMountDirs, nil},
		{"SharedFileCacheNotHomeValidator", cacheAtHome, nil},
		{"DuplicateMountDirValidator", repeatedMountDirs, mountDirOfInstanceStore},
		{"OverlappingMountDirValidator", nestedMountDirs, mountDirNestedWithInstanceStore},

		{"EbsVolumeTypeSizeValidator", givenVolumeSizes, inheritedVolumeSizes},
		{"EbsVolumeIopsValidator", volumeIOPS, inheritedVolumeIOPS},
		{"EbsVolumeThroughputValidator", volumeThroughput, nil},
		{"EbsVolumeThroughputIopsValidator", throughputPerIOPS, nil},
		{"RootVolumeSizeValidator", nil, rootVolumeHoldsImage},
		{"RootVolumeEncryptionConsistencyValidator", rootVolumeEncryption, nil},
		{"EbsVolumeSizeSnapshotValidator", nil, volumeHoldsSnapshot},
		{"SharedEbsVolumeIdValidator", nil, volumeIsFree},
		{"MultiAzEbsVolumeValidator", nil, volumeZones},
		{"MultiAzRootVolumeValidator", nil, queuesAwayFromHeadNode},
		{"SharedEbsPerformanceBottleNeckValidator", volumeServesManyNodes, nil},

		{"EfsMountOptionsValidator", efsAuthorization, nil},
		{"EfsAccessPointOptionsValidator", efsAccessPoint, nil},
		{"EfsIdValidator", nil, efsCanBeMounted},

		{"FsxStorageCapacityValidator", lustreCapacity, nil},
		{"FsxStorageTypeOptionsValidator", lustreDrives, nil},
		{"FsxPersistentOptionsValidator", lustrePersistence, nil},
		{"FsxBackupOptionsValidator", lustreBackups, nil},
		{"FsxBackupIdValidator", nil, lustreBackupExists},
		{"FsxS3Validator", lustreImport, nil},
		{"FsxDraValidator", lustreAssociations, nil},
		{"S3BucketUriValidator", repositoryForms, repositoriesExist},
		{"FsxAutoImportValidator", nil, autoImportInRegion},
		{"ManagedFsxMultiAzValidator", newLustreInOneSubnet, nil},
		{"UnmanagedFsxMultiAzValidator", nil, queuesAwayFromFSx},
		{"ExistingFsxNetworkingValidator", nil, fsxCanBeMounted},

		{"IamResourcePrefixValidator", resourcePrefix, nil},
		{"RoleValidator", nil, rolesExist},
		{"InstanceProfileValidator", nil, profilesExist},
		{"IamPolicyValidator", nil, boundaryExists},
		{"AdditionalIamPolicyValidator", nil, policiesExist},

		{"KeyPairValidator", keyPairIsGiven, keyPairFits},
		{"LoginNodesSshKeyNameDeprecatedValidator", poolKeyPairs, nil},
		{"DcvValidator", desktopSettings, desktopGPU},

		{"DomainNameValidator", domainName, nil},
		{"DomainAddrValidator", domainAddress, nil},
		{"LdapTlsReqCertValidator", certificateCheck, nil},
		{"AdditionalSssdConfigsValidator", sssdSettings, nil},
		{"PasswordSecretArnValidator", passwordStores, passwordsExist},
		{"ArnServiceAndResourceValidator", mungeKeyStore, nil},
		{"MungeKeySecretSizeAndBase64Validator", nil, mungeKeySize},

		{"CustomSlurmSettingsValidator", managedSlurmSettings, nil},
		{"CustomSlurmNodeNamesValidator", customNodeNames, nil},
		{"CustomSlurmSettingsIncludeFileOnlyValidator", settingsOrIncludeFile, nil},
		{"SlurmNodePrioritiesWarningValidator", nodePriorities, nil},
		{"DatabaseUriValidator", databaseAddress, nil},
		{"ExternalSlurmdbdVsDatabaseIncompatibility", oneAccountingSetup, nil},
		{"ExternalSlurmdbdRequiresCustomMungeKey", externalAccountingKey, nil},
		{"ExternalSlurmdbdTrafficNotEncrypted", externalAccountingTraffic, nil},

		{"UrlValidator", urlForms(settingURLs), urlsAnswer(settingURLs)},
		{"AsyncTimedUrlValidator", urlForms(scriptURLs), urlsAnswer(scriptURLs)},
		{"S3BucketValidator", nil, bucketIsVersioned},
		{"S3BucketRegionValidator", nil, bucketInRegion},

		{"ComputeResourceTagsValidator", nodeTags, nil},
		{"LogRotationValidator", logRotation, nil},
		{"DetailedMonitoringValidator", detailedMonitoring, nil},
		{"ExtraChefAttributesValidator", chefAttributes, nil},

		{"HeadNodeLaunchTemplateValidator", nil, headNodeLaunches},
		{"ComputeResourceLaunchTemplateValidator", nil, computeNodeLaunches},
	}
}

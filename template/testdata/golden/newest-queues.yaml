AWSTemplateFormatVersion: "2010-09-09"
Description: The queues of cluster sim
Metadata:
  cfn-lint:
    config:
      ignore_checks:
      - W2001
      - W3010
      - W3011
      - W3687
Outputs:
  LaunchTemplate0f65f3c8279a35fdId:
    Value:
      Ref: LaunchTemplate0f65f3c8279a35fd
  LaunchTemplate0f65f3c8279a35fdVersion:
    Value:
      Fn::GetAtt:
      - LaunchTemplate0f65f3c8279a35fd
      - LatestVersionNumber
  LaunchTemplateA781213dd765df65Id:
    Value:
      Ref: LaunchTemplateA781213dd765df65
  LaunchTemplateA781213dd765df65Version:
    Value:
      Fn::GetAtt:
      - LaunchTemplateA781213dd765df65
      - LatestVersionNumber
Parameters:
  ParentClusterDNSDomain:
    Type: String
  ParentComputeSecurityGroup:
    Type: String
  ParentEFSB37b5674e3d09445:
    Type: String
  ParentFSX0afde56699db99c4:
    Type: String
  ParentFSX0afde56699db99c4LustreMountName:
    Type: String
  ParentHeadNodeENIPrimaryPrivateIpAddress:
    Type: String
  ParentImpliedConfigVersion:
    Type: String
  ParentRoute53HostedZone:
    Type: String
  ParentSlurmDynamoDBTable:
    Type: String
Resources:
  InstanceProfile725135e998bd0450:
    Properties:
      InstanceProfileName: sim-InstanceProfile725135e998bd0450-79F634F00C31
      Path: /research/sim/
      Roles:
      - Ref: Role725135e998bd0450
    Type: AWS::IAM::InstanceProfile
  InstanceProfileFb8df41a16b4b1c2:
    Properties:
      InstanceProfileName: sim-InstanceProfileFb8df41a16b4b1c2-F4DB52586946
      Path: /research/sim/
      Roles:
      - worker
    Type: AWS::IAM::InstanceProfile
  LaunchTemplate0f65f3c8279a35fd:
    Properties:
      LaunchTemplateData:
        BlockDeviceMappings:
        - DeviceName: /dev/xvdba
          VirtualName: ephemeral0
        - DeviceName: /dev/xvdbb
          VirtualName: ephemeral1
        - DeviceName: /dev/xvdbc
          VirtualName: ephemeral2
        - DeviceName: /dev/xvdbd
          VirtualName: ephemeral3
        - DeviceName: /dev/xvdbe
          VirtualName: ephemeral4
        - DeviceName: /dev/xvdbf
          VirtualName: ephemeral5
        - DeviceName: /dev/xvdbg
          VirtualName: ephemeral6
        - DeviceName: /dev/xvdbh
          VirtualName: ephemeral7
        - DeviceName: /dev/xvdbi
          VirtualName: ephemeral8
        - DeviceName: /dev/xvdbj
          VirtualName: ephemeral9
        - DeviceName: /dev/xvdbk
          VirtualName: ephemeral10
        - DeviceName: /dev/xvdbl
          VirtualName: ephemeral11
        - DeviceName: /dev/xvdbm
          VirtualName: ephemeral12
        - DeviceName: /dev/xvdbn
          VirtualName: ephemeral13
        - DeviceName: /dev/xvdbo
          VirtualName: ephemeral14
        - DeviceName: /dev/xvdbp
          VirtualName: ephemeral15
        - DeviceName: /dev/xvdbq
          VirtualName: ephemeral16
        - DeviceName: /dev/xvdbr
          VirtualName: ephemeral17
        - DeviceName: /dev/xvdbs
          VirtualName: ephemeral18
        - DeviceName: /dev/xvdbt
          VirtualName: ephemeral19
        - DeviceName: /dev/xvdbu
          VirtualName: ephemeral20
        - DeviceName: /dev/xvdbv
          VirtualName: ephemeral21
        - DeviceName: /dev/xvdbw
          VirtualName: ephemeral22
        - DeviceName: /dev/xvdbx
          VirtualName: ephemeral23
        - DeviceName: /dev/sda1
          Ebs:
            DeleteOnTermination: true
            Encrypted: true
            Iops: 3000
            Throughput: 125
            VolumeType: gp3
        CapacityReservationSpecification:
          CapacityReservationTarget:
            CapacityReservationId: cr-0123456789abcdef0
        EbsOptimized: true
        IamInstanceProfile:
          Name:
            Ref: InstanceProfile725135e998bd0450
        ImageId: ami-0123456789abcdef0
        InstanceInitiatedShutdownBehavior: terminate
        InstanceType: p4d.24xlarge
        MetadataOptions:
          HttpTokens: required
        Monitoring:
          Enabled: false
        NetworkInterfaces:
        - DeviceIndex: 0
          Groups:
          - Ref: ParentComputeSecurityGroup
          NetworkCardIndex: 0
          SubnetId: subnet-0000000a
        - AssociatePublicIpAddress: false
          DeviceIndex: 1
          Groups:
          - Ref: ParentComputeSecurityGroup
          InterfaceType: efa-only
          NetworkCardIndex: 0
          SubnetId: subnet-0000000a
        - AssociatePublicIpAddress: false
          DeviceIndex: 1
          Groups:
          - Ref: ParentComputeSecurityGroup
          InterfaceType: efa-only
          NetworkCardIndex: 1
          SubnetId: subnet-0000000a
        - AssociatePublicIpAddress: false
          DeviceIndex: 1
          Groups:
          - Ref: ParentComputeSecurityGroup
          InterfaceType: efa-only
          NetworkCardIndex: 2
          SubnetId: subnet-0000000a
        - AssociatePublicIpAddress: false
          DeviceIndex: 0
          Groups:
          - Ref: ParentComputeSecurityGroup
          InterfaceType: efa-only
          NetworkCardIndex: 3
          SubnetId: subnet-0000000a
        Placement:
          GroupName:
            Ref: PlacementGroup27b2a74cb909778c
        TagSpecifications:
        - ResourceType: instance
          Tags:
          - Key: Name
            Value: Compute
          - Key: parallelcluster:attributes
            Value: ubuntu2404, slurm, 3.16.1, x86_64
          - Key: parallelcluster:cluster-name
            Value: sim
          - Key: parallelcluster:compute-resource-name
            Value: gpu
          - Key: parallelcluster:filesystem
            Value: efs=1, multiebs=1, raid=2, fsx=2
          - Key: parallelcluster:networking
            Value: EFA=true
          - Key: parallelcluster:node-type
            Value: Compute
          - Key: parallelcluster:queue-name
            Value: coupled
          - Key: parallelcluster:version
            Value: 3.16.1
          - Key: team
            Value: climate
        - ResourceType: volume
          Tags:
          - Key: parallelcluster:cluster-name
            Value: sim
          - Key: parallelcluster:compute-resource-name
            Value: gpu
          - Key: parallelcluster:node-type
            Value: Compute
          - Key: parallelcluster:queue-name
            Value: coupled
          - Key: parallelcluster:version
            Value: 3.16.1
          - Key: team
            Value: climate
        UserData:
          Fn::Base64:
            Fn::Join:
            - ""
            - - |-
                Content-Type: multipart/mixed; boundary="clusterform-part"
                MIME-Version: 1.0

                --clusterform-part
                Content-Type: text/cloud-boothook; charset=us-ascii

                #!/bin/bash
                BOOT_PROXY=''
                installed() { command -v "$1" >/dev/null; }
                if installed dnf; then
                printf 'proxy=%s\n' "$BOOT_PROXY" >>/etc/dnf/dnf.conf
                elif installed yum; then
                printf 'proxy=%s\n' "${BOOT_PROXY:-_none_}" >>/etc/yum.conf
                fi
                if installed apt-get; then
                printf 'Acquire::http::Proxy "%s";\n' "${BOOT_PROXY:-false}" >>/etc/apt/apt.conf
                fi
                [ -n "$BOOT_PROXY" ] || exit 0
                address=${BOOT_PROXY#*://}
                address=${address%%/*}
                address=${address##*@}
                printf '[Boto]\nproxy = %s\nproxy_port = %s\n' "${address%:*}" "${address##*:}" >/etc/boto.cfg
                {
                for name in http_proxy https_proxy HTTP_PROXY HTTPS_PROXY; do
                printf 'export %s=%q\n' "$name" "$BOOT_PROXY"
                done
                printf 'export %s=localhost,127.0.0.1,169.254.169.254\n' no_proxy NO_PROXY
                } >>/etc/profile.d/proxy.sh

                --clusterform-part
                Content-Type: text/cloud-config; charset=us-ascii

                #cloud-config
                package_update: false
                package_upgrade: false
                repo_upgrade: none
                datasource_list: [Ec2, None]
                output:
                  all: "| tee -a /var/log/cloud-init-output.log | logger -t user-data -s 2>/dev/ttyS0"
                write_files:
                - path: /opt/parallelcluster/tmp/dna.json
                  permissions: '0644'
                  owner: root:root
                  content: |
                    {"cluster":{"base_os":"ubuntu2404","cluster_config_s3_key":"parallelcluster/clusters/sim/configs/cluster-config-with-implied-values.yaml","cluster_config_version":"
              - Ref: ParentImpliedConfigVersion
              - '","cluster_name":"sim","cluster_s3_bucket":"artifacts","cluster_user":"ubuntu","custom_node_package":"","cw_logging_enabled":"true","default_user_home":"shared","directory_service":{"enabled":"true"},"disable_sudo_access_for_default_user":"false","dns_domain":"'
              - Ref: ParentClusterDNSDomain
              - '","ebs_shared_dirs":"/tools","efs_access_point_ids":"none","efs_encryption_in_transits":"true","efs_fs_ids":"'
              - Ref: ParentEFSB37b5674e3d09445
              - '","efs_iam_authorizations":"true","efs_shared_dirs":"/projects","enable_efa":"efa","enable_efa_gdr":"NONE","enable_intel_hpc_platform":"false","ephemeral_dir":"/scratch","fsx_dns_names":",svm.example.org","fsx_fs_ids":"'
              - Ref: ParentFSX0afde56699db99c4
              - ',fsvol-0123456789abcdef0","fsx_fs_types":"LUSTRE,ONTAP","fsx_mount_names":"'
              - Ref: ParentFSX0afde56699db99c4LustreMountName
              - ',","fsx_shared_dirs":"/fast,/archive","fsx_volume_junction_paths":",/vol","head_node_private_ip":"'
              - Ref: ParentHeadNodeENIPrimaryPrivateIpAddress
              - '","hosted_zone":"'
              - Ref: ParentRoute53HostedZone
              - '","launch_template_id":"LaunchTemplate0f65f3c8279a35fd","log_group_name":"/aws/parallelcluster/sim-203004050607","log_rotation_enabled":"true","node_type":"ComputeFleet","proxy":"NONE","raid_shared_dir":"/stripe","raid_type":"0","region":"eu-west-1","scheduler":"slurm","scheduler_compute_resource_name":"gpu","scheduler_queue_name":"coupled","shared_storage_type":"ebs","slurm_ddb_table":"'
              - Ref: ParentSlurmDynamoDBTable
              - '","stack_arn":"'
              - Ref: AWS::StackId
              - |
                ","stack_name":"sim","use_private_hostname":"false"}}
                - path: /opt/parallelcluster/tmp/extra.json
                  permissions: '0644'
                  owner: root:root
                  content: "{}\n"
                - path: /opt/parallelcluster/tmp/bootstrap.sh
                  permissions: '0744'
                  owner: root:root
                  content: |
                    #!/bin/bash
                    BOOT_REGION='eu-west-1'
                    BOOT_RELEASE='3.16.1'
                    BOOT_CHEF='19.3.14'
                    BOOT_COOKBOOK=''
                    BOOT_CLUSTER='sim'
                    BOOT_OS='ubuntu2404'
                    BOOT_STARTUP_METRIC='false'
                    BOOT_ACTION_CONFIG=''
                    BOOT_CHEF_CLIENT=(cinc-client --local-mode --config /etc/chef/client.rb --log_level info --logfile /var/log/chef-client.log --force-formatter --no-color --chef-zero-port 8889 --json-attributes /etc/chef/dna.json --override-runlist)
                    say() { printf 'clusterform: %s\n' "$*" >&2; }
                    report_failure() {
                    say "$1"
                    if [ -r /var/log/chef-client.log ]; then
                    say "/var/log/chef-client.log follows"
                    cat /var/log/chef-client.log
                    fi
                    sleep 10
                    }
                    fail() {
                    report_failure "$1"
                    shutdown -h now
                    exit 1
                    }
                    load() {
                    # shellcheck source=/dev/null
                    [ ! -f "$1" ] || . "$1"
                    }
                    load_proxy() { load /etc/profile.d/proxy.sh; }
                    load_cli_defaults() { load /etc/profile.d/aws-cli-default-config.sh; }
                    reset_path() { export PATH=/usr/local/sbin:/usr/local/bin:/sbin:/bin:/usr/sbin:/usr/bin:/opt/aws/bin; }
                    load_ami_environment() {
                    reset_path
                    load /etc/parallelcluster/pcluster_cookbook_environment.sh
                    }
                    require_release() {
                    local found
                    export chef_version=$BOOT_CHEF
                    export parallelcluster_version=aws-parallelcluster-$BOOT_RELEASE cookbook_version=aws-parallelcluster-cookbook-$BOOT_RELEASE
                    found=$(cat /opt/parallelcluster/.bootstrapped) ||
                    fail "This AMI was not baked by ParallelCluster: remove CustomAmi, or name an image built for release $BOOT_RELEASE."
                    [ "$found" = "$cookbook_version" ] ||
                    fail "This AMI was created with another release: it holds ${found##*-}. Remove CustomAmi, or name an image built for $BOOT_RELEASE."
                    }
                    locate_cookbook() {
                    local path=${BOOT_COOKBOOK#s3://}
                    export _region=$BOOT_REGION
                    cookbook_url=$BOOT_COOKBOOK
                    [[ $BOOT_COOKBOOK != s3://* ]] || locate_s3_cookbook "${path%%/*}"
                    }
                    presign_cookbook() {
                    local region
                    region=$(jq -r .LocationConstraint <<<"$1")
                    [ "$region" != null ] || region=us-east-1
                    cookbook_url=$(aws s3 presign "$BOOT_COOKBOOK" --region "$region")
                    }
                    install_cookbook() {
                    local archive=/etc/chef/aws-parallelcluster-cookbook.tgz
                    [ -n "$BOOT_COOKBOOK" ] || return 0
                    local delay
                    for delay in 1 2 4 8 16 32 64 128 256; do
                    curl -v -L -o "$archive" ${cookbook_url:+"$cookbook_url"} && break
                    say "the cookbook was not downloaded: waiting $delay s"
                    sleep "$delay"
                    done
                    if cd /etc/chef && tar -xzf "$archive" --strip-components 1; then
                    rm -f "$archive"
                    else
                    say "DevSettings.Cookbook.ChefCookbook could not be installed, so the AMI's cookbook runs"
                    fi
                    }
                    locate_s3_cookbook() {
                    local location
                    location=$(AWS_RETRY_MODE=standard aws s3api get-bucket-location --cli-connect-timeout 15 --bucket "$1" --region "$BOOT_REGION" 2>&1) ||
                    fail "The region of the cookbook's bucket $1 is unknown: $location"
                    presign_cookbook "$location"
                    }
                    recipe() {
                    say "running the $1 recipe"
                    "${BOOT_CHEF_CLIENT[@]}" "aws-parallelcluster-entrypoints::$1" || fail "The $1 recipe failed."
                    }
                    action() {
                    say "running the custom actions for $1"
                    /opt/parallelcluster/scripts/fetch_and_run "$2" ${BOOT_ACTION_CONFIG:+-c "$BOOT_ACTION_CONFIG"} ||
                    fail "A custom action for $1 failed."
                    }
                    configure() {
                    cd /etc/chef || fail "The AMI has no /etc/chef."
                    recipe init
                    action OnNodeStart -preinstall
                    recipe config
                    action OnNodeConfigured -postinstall
                    recipe finalize
                    }
                    merge_attributes() {
                    mkdir -p /etc/chef/ohai/hints
                    touch /etc/chef/ohai/hints/ec2.json
                    if ! jq -s '.[0] * .[1]' /opt/parallelcluster/tmp/dna.json /opt/parallelcluster/tmp/extra.json >/etc/chef/dna.json; then
                    echo "clusterform: ExtraChefAttributes could not be merged, and is left out" >&2
                    cp /opt/parallelcluster/tmp/dna.json /etc/chef/dna.json
                    fi
                    }
                    publish_startup_time() {
                    local spec=/etc/parallelcluster/slurm_plugin/slurm_node_spec.json instance type
                    [ -f "$spec" ] || return 0
                    instance=$(jq -r .instance_id "$spec")
                    type=$(jq -r '.compute."instance-type"' "$spec")
                    aws cloudwatch put-metric-data --namespace ParallelCluster --metric-name StartupTime --value "$1" \
                    --dimensions "InstanceID=$instance,InstanceType=$type,ClusterName=$BOOT_CLUSTER,OS=$BOOT_OS" --region "$BOOT_REGION"
                    }
                    load_ami_environment
                    load_proxy
                    load_cli_defaults
                    locate_cookbook
                    require_release
                    install_cookbook
                    started=$(date +%s)
                    merge_attributes
                    configure
                    elapsed=$(($(date +%s) - started))
                    if [ "$BOOT_STARTUP_METRIC" = true ]; then
                    publish_startup_time "$elapsed" || say "the StartupTime metric was not published"
                    fi

                --clusterform-part
                Content-Type: text/x-shellscript; charset=us-ascii

                #!/bin/bash
                BOOT_TIMEOUT='2100'
                BOOT_SCRIPT='/opt/parallelcluster/tmp/bootstrap.sh'
                say() { printf 'clusterform: %s\n' "$*" >&2; }
                report_failure() {
                say "$1"
                if [ -r /var/log/chef-client.log ]; then
                say "/var/log/chef-client.log follows"
                cat /var/log/chef-client.log
                fi
                sleep 10
                }
                fail() {
                report_failure "$1"
                shutdown -h now
                exit 1
                }
                timeout "$BOOT_TIMEOUT" "$BOOT_SCRIPT" || case $? in
                124) fail "The node was not ready in $BOOT_TIMEOUT s: raise DevSettings.Timeouts.ComputeNodeBootstrapTimeout if it needs longer." ;;
                *) fail "The node did not boot." ;;
                esac

                --clusterform-part--
      LaunchTemplateName: sim-coupled-gpu
    Type: AWS::EC2::LaunchTemplate
  LaunchTemplateA781213dd765df65:
    Properties:
      LaunchTemplateData:
        BlockDeviceMappings:
        - DeviceName: /dev/xvdba
          VirtualName: ephemeral0
        - DeviceName: /dev/xvdbb
          VirtualName: ephemeral1
        - DeviceName: /dev/xvdbc
          VirtualName: ephemeral2
        - DeviceName: /dev/xvdbd
          VirtualName: ephemeral3
        - DeviceName: /dev/xvdbe
          VirtualName: ephemeral4
        - DeviceName: /dev/xvdbf
          VirtualName: ephemeral5
        - DeviceName: /dev/xvdbg
          VirtualName: ephemeral6
        - DeviceName: /dev/xvdbh
          VirtualName: ephemeral7
        - DeviceName: /dev/xvdbi
          VirtualName: ephemeral8
        - DeviceName: /dev/xvdbj
          VirtualName: ephemeral9
        - DeviceName: /dev/xvdbk
          VirtualName: ephemeral10
        - DeviceName: /dev/xvdbl
          VirtualName: ephemeral11
        - DeviceName: /dev/xvdbm
          VirtualName: ephemeral12
        - DeviceName: /dev/xvdbn
          VirtualName: ephemeral13
        - DeviceName: /dev/xvdbo
          VirtualName: ephemeral14
        - DeviceName: /dev/xvdbp
          VirtualName: ephemeral15
        - DeviceName: /dev/xvdbq
          VirtualName: ephemeral16
        - DeviceName: /dev/xvdbr
          VirtualName: ephemeral17
        - DeviceName: /dev/xvdbs
          VirtualName: ephemeral18
        - DeviceName: /dev/xvdbt
          VirtualName: ephemeral19
        - DeviceName: /dev/xvdbu
          VirtualName: ephemeral20
        - DeviceName: /dev/xvdbv
          VirtualName: ephemeral21
        - DeviceName: /dev/xvdbw
          VirtualName: ephemeral22
        - DeviceName: /dev/xvdbx
          VirtualName: ephemeral23
        - DeviceName: /dev/sda1
          Ebs:
            DeleteOnTermination: true
            Encrypted: true
            Iops: 3000
            Throughput: 125
            VolumeType: gp3
        EbsOptimized: true
        IamInstanceProfile:
          Name:
            Ref: InstanceProfileFb8df41a16b4b1c2
        ImageId: ami-0123456789abcdef0
        InstanceInitiatedShutdownBehavior: terminate
        InstanceMarketOptions:
          MarketType: spot
          SpotOptions:
            InstanceInterruptionBehavior: terminate
            MaxPrice: "1.0"
            SpotInstanceType: one-time
        MetadataOptions:
          HttpTokens: required
        Monitoring:
          Enabled: false
        NetworkInterfaces:
        - DeviceIndex: 0
          Groups:
          - sg-000000bb
          NetworkCardIndex: 0
        Placement: {}
        TagSpecifications:
        - ResourceType: instance
          Tags:
          - Key: Name
            Value: Compute
          - Key: parallelcluster:attributes
            Value: ubuntu2404, slurm, 3.16.1, NONE
          - Key: parallelcluster:cluster-name
            Value: sim
          - Key: parallelcluster:compute-resource-name
            Value: any
          - Key: parallelcluster:filesystem
            Value: efs=1, multiebs=1, raid=2, fsx=2
          - Key: parallelcluster:networking
            Value: EFA=NONE
          - Key: parallelcluster:node-type
            Value: Compute
          - Key: parallelcluster:queue-name
            Value: cheap
          - Key: parallelcluster:version
            Value: 3.16.1
          - Key: team
            Value: students
        - ResourceType: volume
          Tags:
          - Key: parallelcluster:cluster-name
            Value: sim
          - Key: parallelcluster:compute-resource-name
            Value: any
          - Key: parallelcluster:node-type
            Value: Compute
          - Key: parallelcluster:queue-name
            Value: cheap
          - Key: parallelcluster:version
            Value: 3.16.1
          - Key: team
            Value: students
        UserData:
          Fn::Base64:
            Fn::Join:
            - ""
            - - |-
                Content-Type: multipart/mixed; boundary="clusterform-part"
                MIME-Version: 1.0

                --clusterform-part
                Content-Type: text/cloud-boothook; charset=us-ascii

                #!/bin/bash
                BOOT_PROXY=''
                installed() { command -v "$1" >/dev/null; }
                if installed dnf; then
                printf 'proxy=%s\n' "$BOOT_PROXY" >>/etc/dnf/dnf.conf
                elif installed yum; then
                printf 'proxy=%s\n' "${BOOT_PROXY:-_none_}" >>/etc/yum.conf
                fi
                if installed apt-get; then
                printf 'Acquire::http::Proxy "%s";\n' "${BOOT_PROXY:-false}" >>/etc/apt/apt.conf
                fi
                [ -n "$BOOT_PROXY" ] || exit 0
                address=${BOOT_PROXY#*://}
                address=${address%%/*}
                address=${address##*@}
                printf '[Boto]\nproxy = %s\nproxy_port = %s\n' "${address%:*}" "${address##*:}" >/etc/boto.cfg
                {
                for name in http_proxy https_proxy HTTP_PROXY HTTPS_PROXY; do
                printf 'export %s=%q\n' "$name" "$BOOT_PROXY"
                done
                printf 'export %s=localhost,127.0.0.1,169.254.169.254\n' no_proxy NO_PROXY
                } >>/etc/profile.d/proxy.sh

                --clusterform-part
                Content-Type: text/cloud-config; charset=us-ascii

                #cloud-config
                package_update: false
                package_upgrade: false
                repo_upgrade: none
                datasource_list: [Ec2, None]
                output:
                  all: "| tee -a /var/log/cloud-init-output.log | logger -t user-data -s 2>/dev/ttyS0"
                write_files:
                - path: /opt/parallelcluster/tmp/dna.json
                  permissions: '0644'
                  owner: root:root
                  content: |
                    {"cluster":{"base_os":"ubuntu2404","cluster_config_s3_key":"parallelcluster/clusters/sim/configs/cluster-config-with-implied-values.yaml","cluster_config_version":"
              - Ref: ParentImpliedConfigVersion
              - '","cluster_name":"sim","cluster_s3_bucket":"artifacts","cluster_user":"ubuntu","custom_node_package":"","cw_logging_enabled":"true","default_user_home":"shared","directory_service":{"enabled":"true"},"disable_sudo_access_for_default_user":"false","dns_domain":"'
              - Ref: ParentClusterDNSDomain
              - '","ebs_shared_dirs":"/tools","efs_access_point_ids":"none","efs_encryption_in_transits":"true","efs_fs_ids":"'
              - Ref: ParentEFSB37b5674e3d09445
              - '","efs_iam_authorizations":"true","efs_shared_dirs":"/projects","enable_efa":"NONE","enable_efa_gdr":"NONE","enable_intel_hpc_platform":"false","ephemeral_dir":"/scratch","fsx_dns_names":",svm.example.org","fsx_fs_ids":"'
              - Ref: ParentFSX0afde56699db99c4
              - ',fsvol-0123456789abcdef0","fsx_fs_types":"LUSTRE,ONTAP","fsx_mount_names":"'
              - Ref: ParentFSX0afde56699db99c4LustreMountName
              - ',","fsx_shared_dirs":"/fast,/archive","fsx_volume_junction_paths":",/vol","head_node_private_ip":"'
              - Ref: ParentHeadNodeENIPrimaryPrivateIpAddress
              - '","hosted_zone":"'
              - Ref: ParentRoute53HostedZone
              - '","launch_template_id":"LaunchTemplateA781213dd765df65","log_group_name":"/aws/parallelcluster/sim-203004050607","log_rotation_enabled":"true","node_type":"ComputeFleet","proxy":"NONE","raid_shared_dir":"/stripe","raid_type":"0","region":"eu-west-1","scheduler":"slurm","scheduler_compute_resource_name":"any","scheduler_queue_name":"cheap","shared_storage_type":"ebs","slurm_ddb_table":"'
              - Ref: ParentSlurmDynamoDBTable
              - '","stack_arn":"'
              - Ref: AWS::StackId
              - |
                ","stack_name":"sim","use_private_hostname":"false"}}
                - path: /opt/parallelcluster/tmp/extra.json
                  permissions: '0644'
                  owner: root:root
                  content: "{}\n"
                - path: /opt/parallelcluster/tmp/bootstrap.sh
                  permissions: '0744'
                  owner: root:root
                  content: |
                    #!/bin/bash
                    BOOT_REGION='eu-west-1'
                    BOOT_RELEASE='3.16.1'
                    BOOT_CHEF='19.3.14'
                    BOOT_COOKBOOK=''
                    BOOT_CLUSTER='sim'
                    BOOT_OS='ubuntu2404'
                    BOOT_STARTUP_METRIC='false'
                    BOOT_ACTION_CONFIG=''
                    BOOT_CHEF_CLIENT=(cinc-client --local-mode --config /etc/chef/client.rb --log_level info --logfile /var/log/chef-client.log --force-formatter --no-color --chef-zero-port 8889 --json-attributes /etc/chef/dna.json --override-runlist)
                    say() { printf 'clusterform: %s\n' "$*" >&2; }
                    report_failure() {
                    say "$1"
                    if [ -r /var/log/chef-client.log ]; then
                    say "/var/log/chef-client.log follows"
                    cat /var/log/chef-client.log
                    fi
                    sleep 10
                    }
                    fail() {
                    report_failure "$1"
                    shutdown -h now
                    exit 1
                    }
                    load() {
                    # shellcheck source=/dev/null
                    [ ! -f "$1" ] || . "$1"
                    }
                    load_proxy() { load /etc/profile.d/proxy.sh; }
                    load_cli_defaults() { load /etc/profile.d/aws-cli-default-config.sh; }
                    reset_path() { export PATH=/usr/local/sbin:/usr/local/bin:/sbin:/bin:/usr/sbin:/usr/bin:/opt/aws/bin; }
                    load_ami_environment() {
                    reset_path
                    load /etc/parallelcluster/pcluster_cookbook_environment.sh
                    }
                    require_release() {
                    local found
                    export chef_version=$BOOT_CHEF
                    export parallelcluster_version=aws-parallelcluster-$BOOT_RELEASE cookbook_version=aws-parallelcluster-cookbook-$BOOT_RELEASE
                    found=$(cat /opt/parallelcluster/.bootstrapped) ||
                    fail "This AMI was not baked by ParallelCluster: remove CustomAmi, or name an image built for release $BOOT_RELEASE."
                    [ "$found" = "$cookbook_version" ] ||
                    fail "This AMI was created with another release: it holds ${found##*-}. Remove CustomAmi, or name an image built for $BOOT_RELEASE."
                    }
                    locate_cookbook() {
                    local path=${BOOT_COOKBOOK#s3://}
                    export _region=$BOOT_REGION
                    cookbook_url=$BOOT_COOKBOOK
                    [[ $BOOT_COOKBOOK != s3://* ]] || locate_s3_cookbook "${path%%/*}"
                    }
                    presign_cookbook() {
                    local region
                    region=$(jq -r .LocationConstraint <<<"$1")
                    [ "$region" != null ] || region=us-east-1
                    cookbook_url=$(aws s3 presign "$BOOT_COOKBOOK" --region "$region")
                    }
                    install_cookbook() {
                    local archive=/etc/chef/aws-parallelcluster-cookbook.tgz
                    [ -n "$BOOT_COOKBOOK" ] || return 0
                    local delay
                    for delay in 1 2 4 8 16 32 64 128 256; do
                    curl -v -L -o "$archive" ${cookbook_url:+"$cookbook_url"} && break
                    say "the cookbook was not downloaded: waiting $delay s"
                    sleep "$delay"
                    done
                    if cd /etc/chef && tar -xzf "$archive" --strip-components 1; then
                    rm -f "$archive"
                    else
                    say "DevSettings.Cookbook.ChefCookbook could not be installed, so the AMI's cookbook runs"
                    fi
                    }
                    locate_s3_cookbook() {
                    local location
                    location=$(AWS_RETRY_MODE=standard aws s3api get-bucket-location --cli-connect-timeout 15 --bucket "$1" --region "$BOOT_REGION" 2>&1) ||
                    fail "The region of the cookbook's bucket $1 is unknown: $location"
                    presign_cookbook "$location"
                    }
                    recipe() {
                    say "running the $1 recipe"
                    "${BOOT_CHEF_CLIENT[@]}" "aws-parallelcluster-entrypoints::$1" || fail "The $1 recipe failed."
                    }
                    action() {
                    say "running the custom actions for $1"
                    /opt/parallelcluster/scripts/fetch_and_run "$2" ${BOOT_ACTION_CONFIG:+-c "$BOOT_ACTION_CONFIG"} ||
                    fail "A custom action for $1 failed."
                    }
                    configure() {
                    cd /etc/chef || fail "The AMI has no /etc/chef."
                    recipe init
                    action OnNodeStart -preinstall
                    recipe config
                    action OnNodeConfigured -postinstall
                    recipe finalize
                    }
                    merge_attributes() {
                    mkdir -p /etc/chef/ohai/hints
                    touch /etc/chef/ohai/hints/ec2.json
                    if ! jq -s '.[0] * .[1]' /opt/parallelcluster/tmp/dna.json /opt/parallelcluster/tmp/extra.json >/etc/chef/dna.json; then
                    echo "clusterform: ExtraChefAttributes could not be merged, and is left out" >&2
                    cp /opt/parallelcluster/tmp/dna.json /etc/chef/dna.json
                    fi
                    }
                    publish_startup_time() {
                    local spec=/etc/parallelcluster/slurm_plugin/slurm_node_spec.json instance type
                    [ -f "$spec" ] || return 0
                    instance=$(jq -r .instance_id "$spec")
                    type=$(jq -r '.compute."instance-type"' "$spec")
                    aws cloudwatch put-metric-data --namespace ParallelCluster --metric-name StartupTime --value "$1" \
                    --dimensions "InstanceID=$instance,InstanceType=$type,ClusterName=$BOOT_CLUSTER,OS=$BOOT_OS" --region "$BOOT_REGION"
                    }
                    load_ami_environment
                    load_proxy
                    load_cli_defaults
                    locate_cookbook
                    require_release
                    install_cookbook
                    started=$(date +%s)
                    merge_attributes
                    configure
                    elapsed=$(($(date +%s) - started))
                    if [ "$BOOT_STARTUP_METRIC" = true ]; then
                    publish_startup_time "$elapsed" || say "the StartupTime metric was not published"
                    fi

                --clusterform-part
                Content-Type: text/x-shellscript; charset=us-ascii

                #!/bin/bash
                BOOT_TIMEOUT='2100'
                BOOT_SCRIPT='/opt/parallelcluster/tmp/bootstrap.sh'
                say() { printf 'clusterform: %s\n' "$*" >&2; }
                report_failure() {
                say "$1"
                if [ -r /var/log/chef-client.log ]; then
                say "/var/log/chef-client.log follows"
                cat /var/log/chef-client.log
                fi
                sleep 10
                }
                fail() {
                report_failure "$1"
                shutdown -h now
                exit 1
                }
                timeout "$BOOT_TIMEOUT" "$BOOT_SCRIPT" || case $? in
                124) fail "The node was not ready in $BOOT_TIMEOUT s: raise DevSettings.Timeouts.ComputeNodeBootstrapTimeout if it needs longer." ;;
                *) fail "The node did not boot." ;;
                esac

                --clusterform-part--
      LaunchTemplateName: sim-cheap-any
    Type: AWS::EC2::LaunchTemplate
  ParallelClusterPolicies725135e998bd0450:
    Properties:
      PolicyDocument:
        Statement:
        - Action:
          - ec2:DescribeInstanceAttribute
          Effect: Allow
          Resource:
          - '*'
          Sid: ReadUserData
        - Action:
          - dynamodb:GetItem
          - dynamodb:PutItem
          - dynamodb:UpdateItem
          Effect: Allow
          Resource:
          - Fn::Join:
            - ""
            - - 'arn:'
              - Ref: AWS::Partition
              - ':dynamodb:'
              - Ref: AWS::Region
              - ':'
              - Ref: AWS::AccountId
              - :table/parallelcluster-sim
          Sid: ReportStatus
        - Action:
          - s3:GetObject
          Effect: Allow
          Resource:
          - Fn::Join:
            - ""
            - - 'arn:'
              - Ref: AWS::Partition
              - ':s3:::'
              - Ref: AWS::Region
              - -aws-parallelcluster/*
          Sid: ReadReleaseFiles
        - Action:
          - cloudformation:DescribeStackResource
          Effect: Allow
          Resource:
          - Ref: AWS::StackId
          Sid: ReadStack
        - Action:
          - elasticfilesystem:ClientMount
          - elasticfilesystem:ClientRootAccess
          - elasticfilesystem:ClientWrite
          Effect: Allow
          Resource:
          - Fn::Join:
            - ""
            - - 'arn:'
              - Ref: AWS::Partition
              - ':elasticfilesystem:'
              - Ref: AWS::Region
              - ':'
              - Ref: AWS::AccountId
              - :file-system/
              - Ref: ParentEFSB37b5674e3d09445
          Sid: MountEfs
        Version: "2012-10-17"
      PolicyName: sim-parallelcluster-EA8B6F6D470F
      Roles:
      - Ref: Role725135e998bd0450
    Type: AWS::IAM::Policy
  PlacementGroup27b2a74cb909778c:
    Properties:
      Strategy: cluster
    Type: AWS::EC2::PlacementGroup
  Role725135e998bd0450:
    Properties:
      AssumeRolePolicyDocument:
        Statement:
        - Action: sts:AssumeRole
          Effect: Allow
          Principal:
            Service:
              Fn::Join:
              - ""
              - - ec2.
                - Ref: AWS::URLSuffix
        Version: "2012-10-17"
      ManagedPolicyArns:
      - arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy
      Path: /research/sim/
      PermissionsBoundary: arn:aws:iam::111122223333:policy/boundary
      RoleName: sim-Role725135e998bd0450-BFEC4AE19E00
    Type: AWS::IAM::Role
  SlurmPolicies725135e998bd0450:
    Properties:
      PolicyDocument:
        Statement:
        - Action:
          - dynamodb:Query
          Effect: Allow
          Resource:
          - Fn::Join:
            - ""
            - - 'arn:'
              - Ref: AWS::Partition
              - ':dynamodb:'
              - Ref: AWS::Region
              - ':'
              - Ref: AWS::AccountId
              - :table/parallelcluster-slurm-sim
          - Fn::Join:
            - ""
            - - 'arn:'
              - Ref: AWS::Partition
              - ':dynamodb:'
              - Ref: AWS::Region
              - ':'
              - Ref: AWS::AccountId
              - :table/parallelcluster-slurm-sim/index/*
          Sid: FindOwnNode
        Version: "2012-10-17"
      PolicyName: sim-parallelcluster-slurm-compute-1AC3B8DC74E7
      Roles:
      - Ref: Role725135e998bd0450
    Type: AWS::IAM::Policy

a reservation that gives the type:
  resource: &reserved {InstanceType: null, CapacityReservationTarget: &target {CapacityReservationId: cr-0a1b2c3d}}
a reservation that does not exist:
  resource: {InstanceType: null, CapacityReservationTarget: {CapacityReservationId: cr-ffffffff}}
  online: [ERROR CapacityReservationValidator Resource.CapacityReservationTarget.CapacityReservationId]
the reservation is for another type:
  resource: {InstanceType: m5.xlarge, CapacityReservationTarget: *target}
  online:
    - ERROR PlacementGroupCapacityReservationValidator Resource.CapacityReservationTarget
    - ERROR CapacityReservationValidator Resource.InstanceType
the reservation is for another platform:
  config: {Image: {Os: rhel9}}
  queue: {CapacityReservationTarget: *target}
  online: [ERROR CapacityReservationValidator Queue.CapacityReservationTarget.CapacityReservationId]
the reservation is in another zone:
  queue: {Networking: {SubnetIds: [subnet-0000000b]}}
  resource: *reserved
  online:
    - ERROR PlacementGroupCapacityReservationValidator Resource.CapacityReservationTarget
    - ERROR CapacityReservationValidator Resource.CapacityReservationTarget.CapacityReservationId
one reservation serves flexible types:
  types: [c5.xlarge]
  queue: {CapacityReservationTarget: *target}
  offline: [ERROR CapacityReservationValidator Resource.Instances]
two compute resources outgrow their reservation:
  queue:
    CapacityReservationTarget: *target
    ComputeResources: [{Name: one, InstanceType: c5.xlarge, MaxCount: 6}, {Name: two, InstanceType: c5.xlarge, MaxCount: 5}]
  online: [ERROR CapacityReservationSizeValidator Queue.CapacityReservationTarget.CapacityReservationId]
an open reservation under a placement group:
  resource: {<<: *reserved, Networking: &near {PlacementGroup: {Name: near}}}
  online: [WARNING PlacementGroupCapacityReservationValidator Resource.Networking.PlacementGroup]
a reservation within the placement group:
  resource: {<<: *reserved, Networking: *near}
  aws: &placed
    DescribeCapacityReservations:
      CapacityReservationSet:
        - &reservation
          CapacityReservationId: cr-0a1b2c3d
          InstanceType: c5.xlarge
          InstancePlatform: Linux/UNIX
          AvailabilityZone: us-east-1a
          State: active
          TotalInstanceCount: 18
          AvailableInstanceCount: 18
          PlacementGroupArn: arn:aws:ec2:us-east-1:123456789012:placement-group/near
a reservation within a placement group that is not named:
  resource: *reserved
  aws: *placed
  online: [ERROR PlacementGroupCapacityReservationValidator Resource.CapacityReservationTarget]
from 3.15 the nodes join the reservation's placement group:
  release: 3.15.0
  resource: *reserved
  aws: *placed
a reservation within another placement group:
  resource: {<<: *reserved, Networking: {PlacementGroup: {Enabled: true}}}
  aws: *placed
  online: [ERROR PlacementGroupCapacityReservationValidator Resource.CapacityReservationTarget]

a group that reserves the type:
  queue: &group {CapacityReservationTarget: {CapacityReservationResourceGroupArn: "arn:aws:resource-groups:us-east-1:123456789012:group/pool"}}
  aws: &pool {GetGroupConfiguration: {GroupConfiguration: {Configuration: [{Type: "AWS::EC2::CapacityReservationPool"}]}}}
a group that reserves one zone of two, and one type of two:
  types: [c5.xlarge, m5.xlarge]
  queue: {<<: *group, Networking: {SubnetIds: [subnet-0000000a, subnet-0000000b]}}
  aws: *pool
  online:
    - ERROR CapacityReservationResourceGroupValidator Queue.CapacityReservationTarget.CapacityReservationResourceGroupArn
    - WARNING CapacityReservationResourceGroupValidator Queue.CapacityReservationTarget.CapacityReservationResourceGroupArn
a group that is no pool of reservations:
  queue: *group
  aws: {GetGroupConfiguration: {GroupConfiguration: {Configuration: [{Type: "AWS::ResourceGroups::Generic"}]}}}
  online: [ERROR CapacityReservationResourceGroupValidator Queue.CapacityReservationTarget.CapacityReservationResourceGroupArn]

a Capacity Block is not named:
  queue: &block {CapacityType: CAPACITY_BLOCK}
  offline: [ERROR ComputeResourceSizeValidator Resource.MinCount, ERROR CapacityTypeValidator Resource.CapacityReservationTarget]
  online: [ERROR CapacityTypeValidator Resource.InstanceType]
an ordinary reservation stands for a Capacity Block:
  queue: *block
  resource: {<<: *reserved, MinCount: 10, Networking: *near}
  offline: [WARNING PlacementGroupCapacityTypeValidator Resource.Networking.PlacementGroup]
  online:
    - ERROR CapacityTypeValidator Resource.InstanceType
    - ERROR CapacityReservationValidator Resource.CapacityReservationTarget.CapacityReservationId
    - WARNING PlacementGroupCapacityReservationValidator Resource.Networking.PlacementGroup
a healthy Ultraserver:
  <<: &ultraserver
    head: {InstanceType: m6g.xlarge}
    queue: *block
    resource: {<<: *reserved, MinCount: 9, MaxCount: 9, Efa: {Enabled: true}}
  aws: &healthy
    DescribeCapacityReservations:
      CapacityReservationSet:
        - &running {<<: *reservation, InstanceType: p6e-gb200.36xlarge, ReservationType: capacity-block, PlacementGroupArn: ""}
    DescribeCapacityBlockStatus:
      CapacityBlockStatusSet:
        - &status {InterconnectStatus: ok, TotalCapacity: 18, CapacityReservationStatusSet: [{CapacityReservationId: cr-0a1b2c3d}]}
an Ultraserver on a system that it does not run:
  <<: *ultraserver
  config: {Image: {Os: alinux2}}
  aws: *healthy
  online: [ERROR InstanceTypeOSCompatibleValidator Resource.CapacityReservationTarget]
an impaired Ultraserver of an odd size:
  <<: *ultraserver
  aws: {<<: *healthy, DescribeCapacityBlockStatus: {CapacityBlockStatusSet: [{<<: *status, InterconnectStatus: impaired, TotalCapacity: 10}]}}
  online:
    - ERROR CapacityBlockHealthStatusValidator Resource.CapacityReservationTarget.CapacityReservationId
    - ERROR UltraserverCapacityBlockSizeValidator Resource.CapacityReservationTarget.CapacityReservationId
an Ultraserver that is in use:
  <<: *ultraserver
  aws: {<<: *healthy, DescribeCapacityReservations: {CapacityReservationSet: [{<<: *running, AvailableInstanceCount: 17}]}}
  online: [ERROR CapacityBlockHealthStatusValidator Resource.CapacityReservationTarget.CapacityReservationId]
an Ultraserver that has not begun:
  <<: *ultraserver
  aws:
    DescribeCapacityReservations:
      CapacityReservationSet:
        - <<: *running
          State: scheduled
          TotalInstanceCount: 0
          TagSet: [{Key: "aws:ec2capacityreservation:incrementalRequestedQuantity", Value: "9"}]
  online: [WARNING CapacityBlockHealthStatusValidator Resource.CapacityReservationTarget.CapacityReservationId]

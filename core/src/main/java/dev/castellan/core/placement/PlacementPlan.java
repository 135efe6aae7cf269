package dev.castellan.core.placement;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * All that is left to do for a placement request, apart from the moves already under way.
 *
 * @param moves those that can start now, the most urgent first
 * @param elections partitions that are in place but should be led by their preferred leader
 * @param blockedMoves why a partition that must move cannot yet, as a sentence for status
 * @param rebalanceBlockedBy why the rebalance that was asked for cannot be planned yet
 */
public record PlacementPlan(
    List<PartitionMove> moves,
    List<TopicPartition> elections,
    Map<TopicPartition, String> blockedMoves,
    @Nullable String rebalanceBlockedBy) {}

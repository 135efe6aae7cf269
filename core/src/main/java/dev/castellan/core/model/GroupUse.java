package dev.castellan.core.model;

/**
 * A group that has members on a topic, or offsets in it.
 *
 * @param members those of its members that read this topic
 * @param hasOffsets whether it has committed offsets in this topic, or a share group's start
 *     offsets
 */
public record GroupUse(String group, String state, int members, boolean hasOffsets) {}

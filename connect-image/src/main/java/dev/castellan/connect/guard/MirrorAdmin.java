package dev.castellan.connect.guard;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.ForwardingAdmin;
import org.apache.kafka.clients.admin.NewTopic;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** MirrorMaker's Admin client, which creates no topic that was deleted. */
public final class MirrorAdmin extends ForwardingAdmin {
  private static final Logger LOG = LoggerFactory.getLogger(MirrorAdmin.class);

  public MirrorAdmin(Map<String, Object> settings) {
    super(settings);
  }

  @Override
  public CreateTopicsResult createTopics(Collection<NewTopic> topics, CreateTopicsOptions options) {
    List<NewTopic> allowed = new ArrayList<>();
    for (NewTopic topic : topics) {
      if (DeletedTopics.MOUNTED.contains(topic.name())) {
        LOG.warn(DeletedTopics.refusal(topic.name()));
      } else {
        allowed.add(topic);
      }
    }
    return super.createTopics(allowed, options);
  }
}

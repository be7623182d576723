package engines;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** The little that we need to know about deployed models and that not every engine tells. */
final class Models {
    private final List<String> startable = new ArrayList<>();
    private final Map<String, String> receivedMessages = new HashMap<>();

    Models(List<Resource> resources) {
        for (Resource resource : resources) {
            if (resource.kind() == Resource.Kind.BPMN) {
                try {
                    read(Resource.xml(resource.bytes()));
                } catch (XMLStreamException e) {
                    throw new Stop("cannot read " + resource.name(), e);
                }
            }
        }
    }

    /** The first executable process with a start event that has no trigger. */
    String defaultProcess() {
        if (startable.isEmpty()) {
            throw new Stop("no executable process has a plain start event: name one as \"process\"");
        }
        return startable.get(0);
    }

    /** The name of a receive task's message, or null. */
    String messageOf(String receiveTask) {
        return receivedMessages.get(receiveTask);
    }

    private void read(XMLStreamReader xml) throws XMLStreamException {
        Map<String, String> names = new HashMap<>();
        Map<String, String> references = new HashMap<>();
        String process = null;
        boolean inPlainStart = false;
        int depth = 0;
        while (xml.hasNext()) {
            xml.next();
            if (xml.isStartElement()) {
                depth++;
                String tag = xml.getLocalName();
                String id = xml.getAttributeValue(null, "id");
                if (depth == 2) {
                    boolean executable = !"false".equals(xml.getAttributeValue(null, "isExecutable"));
                    process = tag.equals("process") && executable ? id : null;
                    if (tag.equals("message")) {
                        names.put(id, xml.getAttributeValue(null, "name"));
                    }
                } else if (depth == 3 && tag.equals("startEvent")) {
                    inPlainStart = true;
                } else if (tag.endsWith("EventDefinition") || tag.equals("eventDefinitionRef")) {
                    inPlainStart = false;
                } else if (tag.equals("receiveTask")) {
                    references.put(id, xml.getAttributeValue(null, "messageRef"));
                }
            } else if (xml.isEndElement() && depth-- == 3 && inPlainStart) {
                inPlainStart = false;
                if (process != null) {
                    startable.add(process);
                }
            }
        }
        references.forEach((task, message) -> receivedMessages.put(task, names.get(message)));
    }
}

package engines;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** A file to deploy. Engines go by a name's ending and silently skip the rest, so the ending is set from the content. */
record Resource(String name, Kind kind, byte[] bytes) {
    enum Kind {
        BPMN(".bpmn"), DMN(".dmn"), FORM(".form"), OTHER("");

        private final String ending;

        Kind(String ending) {
            this.ending = ending;
        }
    }

    /** Content that is not recognized is of the kind {@code otherwise}. */
    static Resource read(Path path, Kind otherwise) throws IOException {
        byte[] bytes = Files.readAllBytes(path);
        String namespace = rootNamespace(bytes);
        Kind kind = namespace.contains("/spec/BPMN/") ? Kind.BPMN
                : namespace.contains("/spec/DMN/") ? Kind.DMN
                : isForm(bytes) ? Kind.FORM
                : otherwise;
        String name = path.getFileName().toString();
        return new Resource(name.endsWith(kind.ending) ? name : name + kind.ending, kind, bytes);
    }

    /** A reader that follows no reference out of the file. */
    static XMLStreamReader xml(byte[] bytes) throws XMLStreamException {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        return factory.createXMLStreamReader(new ByteArrayInputStream(bytes));
    }

    private static String rootNamespace(byte[] bytes) {
        try {
            XMLStreamReader reader = xml(bytes);
            while (!reader.isStartElement()) {
                reader.next();
            }
            return String.valueOf(reader.getNamespaceURI());
        } catch (XMLStreamException e) {
            return "";
        }
    }

    private static boolean isForm(byte[] bytes) {
        try {
            return Json.MAPPER.readTree(bytes).has("components");
        } catch (IOException e) {
            return false;
        }
    }
}

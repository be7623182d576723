package engines;

import java.io.IOException;
import org.operaton.bpm.engine.impl.variable.serializer.AbstractObjectValueSerializer;

/** Variables of the type `Object` that are stored as JSON. In Operaton's distributions, the Spin plugin does this. */
final class JsonObjects extends AbstractObjectValueSerializer {
    JsonObjects() {
        super("application/json");
    }

    @Override
    public String getName() {
        return "json-object";
    }

    @Override
    protected String getTypeNameForDeserialized(Object value) {
        return value.getClass().getName();
    }

    @Override
    protected byte[] serializeToByteArray(Object value) throws IOException {
        return Json.MAPPER.writeValueAsBytes(value);
    }

    @Override
    protected Object deserializeFromByteArray(byte[] bytes, String type) throws IOException {
        return Json.MAPPER.readValue(bytes, Object.class);
    }

    @Override
    protected boolean isSerializationTextBased() {
        return true;
    }

    @Override
    protected boolean canSerializeValue(Object value) {
        return true;
    }
}

import java.io.FileInputStream;
import org.apache.uima.UIMAFramework;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.impl.XmiCasDeserializer;
import org.apache.uima.cas.text.AnnotationFS;
import org.apache.uima.util.CasCreationUtils;
import org.apache.uima.util.XMLInputSource;

/** Loads pairs of a type system and an XMI file strictly, and prints each annotation's text. */
public class LoadXmi {
    public static void main(String[] paths) throws Exception {
        var out = new java.io.PrintStream(System.out, true, "UTF-8");
        for (int n = 0; n < paths.length; n += 2) {
            var types = UIMAFramework.getXMLParser().parseTypeSystemDescription(new XMLInputSource(paths[n]));
            CAS cas = CasCreationUtils.createCas(types, null, null);
            XmiCasDeserializer.deserialize(new FileInputStream(paths[n + 1]), cas, false);
            for (AnnotationFS annotation : cas.getAnnotationIndex()) {
                String text = annotation.getCoveredText().replaceAll("\\s", " ");
                out.println(n / 2 + " " + annotation.getType().getShortName() + " " + text);
            }
        }
    }
}

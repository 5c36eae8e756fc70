<office:meta><dc:title>untitled</dc:title></office:meta>
<office:styles>
<style:style style:name="Standard" style:family="paragraph"><style:paragraph-properties fo:margin-bottom="0.3cm"/></style:style>
<style:style style:name="Heading_20_1" style:display-name="Heading 1" style:family="paragraph" style:parent-style-name="Standard" style:default-outline-level="1"><style:text-properties fo:font-size="16pt" fo:font-weight="bold"/></style:style>
</office:styles>
<office:automatic-styles>
<style:style style:name="Up" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>
<style:style style:name="Down" style:family="text"><style:text-properties style:text-position="sub 58%"/></style:style>
<style:style style:name="Bold" style:family="paragraph"><style:text-properties fo:font-weight="bold"/></style:style>
<style:style style:name="NewPage" style:family="paragraph" style:parent-style-name="Heading_20_1"><style:paragraph-properties fo:break-before="page"/></style:style>
<style:style style:name="Two" style:family="section"><style:section-properties><style:columns fo:column-count="2" fo:column-gap="0.6cm"/></style:section-properties></style:style>
<text:list-style style:name="Clauses">
  <text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="." text:start-value="4"><style:list-level-properties text:min-label-width="1cm"/></text:list-level-style-number>
  <text:list-level-style-number text:level="2" style:num-format="a" style:num-prefix="(" style:num-suffix=")"><style:list-level-properties text:min-label-width="1cm"/></text:list-level-style-number>
</text:list-style>
<style:page-layout style:name="A4"><style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="2cm"/>
  <style:header-style><style:header-footer-properties fo:min-height="1.5cm"/></style:header-style>
  <style:footer-style><style:header-footer-properties fo:min-height="1.5cm" fo:margin-top="1cm"/></style:footer-style>
</style:page-layout>
</office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="A4">
  <style:header><text:p>Lorne Mills supply terms</text:p></style:header>
  <style:footer><text:p>Page <text:page-number/></text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>
<text:tracked-changes text:track-changes="false">
  <text:changed-region text:id="old"><text:deletion><office:change-info><dc:creator>Editor</dc:creator><dc:date>2024-01-01T00:00:00</dc:date></office:change-info><text:p>sixty</text:p></text:deletion></text:changed-region>
  <text:changed-region text:id="new"><text:insertion><office:change-info><dc:creator>Editor</dc:creator><dc:date>2024-01-01T00:00:00</dc:date></office:change-info></text:insertion></text:changed-region>
</text:tracked-changes>
<text:h text:style-name="Heading_20_1" text:outline-level="1">Terms</text:h>
<text:p text:style-name="Standard">A batch holds 10<text:span text:style-name="Up">6</text:span> cells in H<text:span text:style-name="Down">2</text:span>O, at 10<text:span text:style-name="Up">-3</text:span> g from the 1<text:span text:style-name="Up">st</text:span> day.</text:p>
<text:p text:style-name="Standard">The fee is 950<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation><text:note-body><text:p>Before tax.</text:p></text:note-body></text:note> euros.</text:p>
<text:p text:style-name="Standard">Notice is <text:change text:change-id="old"/><text:change-start text:change-id="new"/>thirty<text:change-end text:change-id="new"/> days.</text:p>
<text:list text:style-name="Clauses">
  <text:list-item><text:p>Delivery.</text:p><text:list>
    <text:list-item><text:p>By road.</text:p></text:list-item>
    <text:list-item><text:p>By rail.</text:p></text:list-item>
  </text:list></text:list-item>
  <text:list-item><text:p>Payment.</text:p></text:list-item>
</text:list>
<text:h text:style-name="NewPage" text:outline-level="1">Prices</text:h>
<text:p text:style-name="Standard">(in thousands of euros)</text:p>
<table:table><table:table-column table:number-columns-repeated="3"/>
<table:table-row>
  <table:table-cell><text:p text:style-name="Bold">Item</text:p></table:table-cell>
  <table:table-cell><text:p text:style-name="Bold">2023</text:p></table:table-cell>
  <table:table-cell><text:p text:style-name="Bold">2024</text:p></table:table-cell>
</table:table-row>
<table:table-row>
  <table:table-cell><text:p>Flour</text:p></table:table-cell>
  <table:table-cell><text:p>1,200</text:p></table:table-cell>
  <table:table-cell><text:p>1,350</text:p></table:table-cell>
</table:table-row>
<table:table-row>
  <table:table-cell><text:p>Oats rolled and packed in sacks of waxed paper</text:p></table:table-cell>
  <table:table-cell><text:p></text:p></table:table-cell>
  <table:table-cell><text:p>90</text:p></table:table-cell>
</table:table-row>
<table:table-row>
  <table:table-cell><text:p>Rye</text:p></table:table-cell>
  <table:table-cell><text:p>75</text:p></table:table-cell>
  <table:table-cell><text:p>80</text:p></table:table-cell>
</table:table-row>
</table:table>
<text:h text:style-name="NewPage" text:outline-level="1">Carriage</text:h>
<text:section text:name="Columns" text:style-name="Two">
<text:p text:style-name="Standard">The mill sends its flour by road to each of the bakeries in the valley, and the buyer may ask for reim&#173;bursement of any toll that the driver pays on the way. Sacks that arrive torn are replaced within the week, and the mill bears the cost of taking them back. The buyer keeps a dry store, and lets the driver unload there at any hour of the working day, without delay or charge.</text:p>
</text:section>
</office:text></office:body>

<office:automatic-styles>
<number:percentage-style style:name="P"><number:number number:decimal-places="0" number:min-integer-digits="1"/><number:text>%</number:text></number:percentage-style>
<number:currency-style style:name="C"><number:currency-symbol number:language="en" number:country="GB">£</number:currency-symbol><number:number number:decimal-places="2" number:min-integer-digits="1"/></number:currency-style>
<number:date-style style:name="D"><number:day/><number:text>/</number:text><number:month/><number:text>/</number:text><number:year/></number:date-style>
<style:style style:name="Share" style:family="table-cell" style:data-style-name="P"/>
<style:style style:name="Money" style:family="table-cell" style:data-style-name="C"/>
<style:style style:name="Day" style:family="table-cell" style:data-style-name="D"/>
<style:style style:name="Hidden" style:family="table"><style:table-properties table:display="false"/></style:style>
<style:style style:name="Up" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>
<style:style style:name="Struck" style:family="text"><style:text-properties style:text-line-through-style="solid"/></style:style>
</office:automatic-styles>
<office:body><office:spreadsheet>
<table:table table:name="Sales">
<table:table-row>
  <table:table-cell><text:p>Amounts in thousands</text:p></table:table-cell>
</table:table-row>
<table:table-row>
  <table:table-cell/>
</table:table-row>
<table:table-row>
  <table:table-cell table:number-rows-spanned="2"><text:p>Region</text:p></table:table-cell>
  <table:table-cell table:number-columns-spanned="2"><text:p>2024</text:p></table:table-cell>
  <table:covered-table-cell/>
  <table:table-cell table:number-rows-spanned="2"><text:p>Growth</text:p></table:table-cell>
</table:table-row>
<table:table-row>
  <table:covered-table-cell/>
  <table:table-cell><text:p>Spring</text:p></table:table-cell>
  <table:table-cell><text:p>Autumn</text:p></table:table-cell>
  <table:covered-table-cell/>
</table:table-row>
<table:table-row>
  <table:table-cell><text:p>North</text:p></table:table-cell>
  <table:table-cell office:value-type="float" office:value="12.5" table:style-name="Money"/>
  <table:table-cell table:formula="of:=[.B5]*2" office:value-type="float" office:value="25"/>
  <table:table-cell office:value-type="percentage" office:value="0.07" table:style-name="Share"/>
</table:table-row>
</table:table>
<table:table table:name="Dates">
<table:table-row>
  <table:table-cell><text:p>Opened</text:p></table:table-cell>
  <table:table-cell table:style-name="Day" office:value-type="date" office:date-value="2012-05-22"/>
</table:table-row>
</table:table>
<table:table table:name="Marks">
<table:table-row>
  <table:table-cell><text:p>10<text:span text:style-name="Up">6</text:span> sacks</text:p></table:table-cell>
  <table:table-cell><text:p><text:span text:style-name="Struck">300</text:span>400</text:p></table:table-cell>
</table:table-row>
</table:table>
<table:table table:name="Draft" table:style-name="Hidden">
<table:table-row>
  <table:table-cell><text:p>Old prices</text:p></table:table-cell>
</table:table-row>
</table:table>
</office:spreadsheet></office:body>
